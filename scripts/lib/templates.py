"""Random templates for scripts/compare-jinja.

Each kind is a grammar: a rule lists its choices with ¦ between them, and ‹name› in a choice is another rule.
"""

import json
import re
from collections.abc import Callable
from random import Random

Grammar = dict[str, str]


def expand(chance: Random, grammar: Grammar, rule: str, depth: int) -> str:
    """At the greatest depth, only the first choice of a rule may lead to further rules."""
    choices = grammar[rule].split("¦")
    if depth <= 0:
        choices = [choice for choice in choices if "‹" not in choice] or choices[:1]
    return re.sub("‹(\\w+)›", lambda m: expand(chance, grammar, m[1], depth - 1), chance.choice(choices))


EXPRESSIONS: Grammar = {
    "start": "{{ ‹any› }}",
    "any": "‹int›¦‹str›¦‹list›¦‹dict›¦‹bool›¦‹num›¦‹str›¦‹list›¦none¦(‹any›, ‹any›)¦(‹any› if ‹bool› else ‹any›)¦(‹any› or ‹any›)"
    "¦(‹any› and ‹any›)¦‹list›[‹int›]¦‹dict›.a¦‹dict›[‹str›]¦‹dict›.get(‹str›, ‹any›)¦missing|d(‹any›)¦‹any›|default(‹any›, true)"
    "¦‹list›|first¦‹list›|last¦‹list›|max¦‹list›|min¦‹list›.pop()¦‹str›.partition(‹str›)¦‹str›.rpartition(‹str›)¦(‹any› if ‹bool›)"
    "¦‹str›|to_num¦‹dict›|traverse('a:0', ‹any›)¦‹dict›.items()¦‹dict›.keys()¦range(‹small›)[‹small›:]¦(‹any› + ‹any›)¦missing",
    "small": "0¦1¦2¦3¦-1¦-2¦7",
    "int": "0¦1¦2¦-3¦10¦255¦0x1f¦1_000¦9223372036854775807¦‹small›¦(‹int› + ‹int›)¦(‹int› - ‹int›)¦(‹int› * ‹int›)¦(‹int› // ‹int›)"
    "¦(‹int› % ‹int›)¦(‹int› ** 3)¦(-‹int›)¦‹any›|int¦‹str›|int(7, 16)¦‹any›|length¦‹str›.find(‹str›)¦‹str›.rfind(‹str›, ‹small›)"
    "¦‹str›.count(‹str›, ‹small›, ‹small›)¦‹list›.index(‹any›)¦‹int›|abs¦‹str›|wordcount¦‹int›|round(-1)",
    "num": "1.5¦-0.25¦2.675¦1e3¦1e-7¦0.1¦2.5¦‹int›¦(‹num› / ‹num›)¦(‹num› * ‹num›)¦(‹num› + ‹num›)¦(‹num› // ‹num›)¦(‹num› % ‹num›)"
    "¦(‹num› ** ‹small›)¦‹num›|round¦‹num›|round(‹small›)¦‹num›|round(1, 'ceil')¦‹num›|round(0, 'floor')¦‹any›|float¦‹list›|sum¦‹list›|avg",
    "str": "'a'¦'b'¦''¦' '¦'a,b,,c'¦' Hello  wOrld\\t'¦'é-ü x_y'¦\"it's\"¦'12'¦'-3.50'¦'one\\ntwo\\n\\n three\\r\\n'¦'<b>&</b>'"
    "¦'well-known long-winded text -- see www.example.org, (ok)'¦(‹any› ~ ‹any›)¦(‹str› + ‹str›)¦(‹str› * ‹small›)¦‹str›[‹small›:‹small›]"
    "¦‹str›[::‹small›]¦‹str›.‹strmethod›¦‹str›.‹strmethod›¦(‹any›|‹strfilter›)¦(‹str›|‹strfilter›)¦(‹str›|‹strfilter›)¦(‹list›|join(‹str›))"
    "¦‹str›.join(‹list›)¦(‹num›|filesizeformat(‹bool›))¦(‹dict›|urlencode)¦(‹dict›|xmlattr)",
    "strmethod": "upper()¦lower()¦title()¦capitalize()¦swapcase()¦strip()¦lstrip(‹str›)¦rstrip(‹str›)¦replace(‹str›, ‹str›)"
    "¦replace(‹str›, ‹str›, ‹small›)¦center(8, '*')¦center(7)¦ljust(5)¦rjust(‹small›, '0')¦zfill(6)¦expandtabs(‹small›)¦removeprefix(‹str›)"
    "¦encode().decode()¦encode('ascii', 'replace').hex()",
    "strfilter": "upper¦lower¦title¦capitalize¦trim¦trim(‹str›)¦string¦center(9)¦replace(‹any›, ‹any›)¦indent(‹small›)¦indent(2, true)"
    "¦indent('> ', blank=true)¦truncate(9)¦truncate(7, true, '~', 0)¦wordwrap(7)¦wordwrap(12, false)¦wordwrap(5, break_on_hyphens=false)"
    "¦e¦forceescape¦striptags¦urlencode¦urlize¦reverse|join¦json¦tojson¦json(indent=2)¦yaml¦pprint¦python¦quote¦regex_escape¦base64_encode"
    "¦md5¦yaml_dquote¦yaml_squote¦yaml_encode¦to_snake_case¦to_camelcase¦uuid¦path_join(‹str›)",
    "list": "[]¦[3, 1, 2]¦['b', 'A', 'a', 'b']¦[{'a': 2, 'b': 'x'}, {'a': 1}, {'a': 2}]¦[[1, none], [0]]¦[‹any›, ‹any›]¦(‹list› + ‹list›)"
    "¦(‹list› * ‹small›)¦‹list›[‹small›:‹small›:‹small›]¦‹list›[:‹small›]¦(‹any›|list)¦‹str›.split()¦‹str›.split(‹str›, ‹small›)"
    "¦‹str›.rsplit(none, ‹small›)¦‹str›.rsplit(‹str›)¦‹str›.splitlines(‹bool›)¦(‹list›|‹listfilter›|list)¦(‹list›|‹listfilter›|list)"
    "¦(‹list›|‹listfilter›|list)¦(‹dict›|dictsort)¦(‹dict›|dictsort(by='value', reverse=true))¦(‹dict›|items|list)"
    "¦(range(‹small›, ‹small›, ‹small›)|list)¦(‹dict›.values()|list)¦(‹dict›|to_entries)",
    "listfilter": "sort¦sort(true, true)¦sort(attribute='a')¦reverse¦select¦reject('odd')¦select('in', ‹any›)¦select('gt', ‹any›)¦map('string')"
    "¦map(attribute='a', default=0)¦map(attribute=0)¦map('default', 1, true)¦selectattr('a', 'eq', 2)¦rejectattr('b', 'defined')¦batch(2)"
    "¦batch(2, 0)¦slice(2)¦slice(3, 'x')¦groupby('a')¦list|unique¦list|union([1, 'a'])¦list|difference([1, 'a'])¦list|intersect([2, 'b'])"
    "¦flatten¦zip(‹list›)¦zip_longest(‹list›)¦combinations(2)¦permutations(2)¦product([0, 1])¦sequence",
    "dict": "{}¦{'b': 1, 'a': [2]}¦{'B': 'x', 'a': 'y\\nz'}¦{‹str›: ‹any›, 'a': ‹any›}¦{‹int›: ‹any›}¦dict(‹dict›, a=‹any›)¦‹dict›.copy()"
    "¦(‹dict›|set_dict_key_value('a:b', ‹any›))¦(‹dict›|append_dict_key_value('a', ‹any›))¦(‹list›|compare_lists(‹list›))",
    "bool": "true¦false¦(‹any› == ‹any›)¦(‹any› != ‹any›)¦(‹num› < ‹num› <= ‹num›)¦(‹any› >= ‹any›)¦(‹any› in ‹any›)¦(‹str› not in ‹str›)"
    "¦(not ‹any›)¦(‹any› is ‹test›)¦(‹any› is not ‹test›)¦‹str›.‹question›¦(‹any›|to_bool)¦(‹any›|is_iter)",
    "test": "defined¦none¦string¦number¦mapping¦sequence¦iterable¦integer¦float¦boolean¦true¦odd¦lower¦upper¦list¦callable¦divisibleby 3¦sameas false",
    "question": "isdigit()¦isalpha()¦isalnum()¦isspace()¦istitle()¦islower()¦isidentifier()¦startswith(‹str›)¦endswith((‹str›, 'c'), ‹small›)",
}

PRECEDENCE: Grammar = {
    "start": "{{ ‹e› }}",
    "e": "1¦2¦3¦0¦'a'¦‹e› ‹op› ‹e›¦‹e› ‹op› ‹e›¦‹e› ‹op› ‹e›¦-‹e›¦not ‹e›¦‹e›|int¦‹e› is odd¦(‹e›)¦‹e› if ‹e› else ‹e›¦[‹e›, 2][0]¦‹e›, ‹e›¦‹e› is eq ‹e›",
    "op": "+¦-¦*¦//¦%¦~¦and¦or¦==¦<¦!=¦/",
}

SCOPES: Grammar = {
    "start": "{% set ns = namespace(n=0) %}{% macro m(a=5) %}{{ a }}{{ b|d('-') }}{% endmacro %}‹body›‹body›‹show›",
    "v": "a¦b¦c¦sls",
    "val": "1¦2¦‹v›|d(0)¦‹v›|d('') ~ 'x'¦loop.index if loop is defined else 9¦ns.n",
    "show": "[{{ a|d('-') }}{{ b|d('-') }}{{ c|d('-') }}{{ sls|d('-') }}]",
    "body": "‹show›¦‹s›‹s›¦‹s›‹show›¦‹s›‹s›‹s›",
    "s": "{{ ‹val› }}¦{% set ‹v› = ‹val› %}¦{% set ‹v› = ‹val› %}¦{% set ‹v›, ‹v› = ‹val›, ‹val› %}¦{% set ns.n = ns.n + 1 %}¦‹show›"
    "¦{% if ‹v› is defined %}‹body›{% endif %}¦{% if ns.n is odd %}‹body›{% elif ‹v›|d(0) %}‹body›{% else %}‹body›{% endif %}"
    "¦{% for ‹v› in [1, 2] %}‹body›{% endfor %}¦{% for ‹v› in [0, 1, 2] if ‹v›|d(1) %}‹body›‹loop›{% else %}‹body›{% endfor %}"
    "¦{% for ‹v› in 'xyz' %}‹loop›‹body›{% else %}E{% endfor %}¦{% with ‹v› = ‹val›, ‹v› = ‹val› %}‹body›{% endwith %}"
    "¦{% set ‹v› %}‹body›{% endset %}¦{% set ‹v› | upper %}‹body›{% endset %}¦{% filter upper %}‹body›{% endfilter %}"
    "¦{% macro k(‹v›=‹val›) %}‹body›{% endmacro %}‹s›{{ k() }}{{ k(7) }}¦{{ m() }}¦{{ m(a=‹val›) }}"
    "¦{% macro w() %}({{ caller(3) }}){% endmacro %}{% call(‹v›) w() %}‹body›{% endcall %}"
    "¦{% include 'app/show.jinja' %}¦{% from 'app/show.jinja' import seen with context %}‹s›{{ seen() }}"
    "¦{% import 'app/show.jinja' as lib %}{{ lib.seen() }}¦{% load_text as ‹v› %}‹body›{% endload %}"
    "¦{% for ‹v› in [[1], 2] recursive %}‹show›{{ loop.depth }}{% if loop.first and loop.depth < 2 %}{{ loop([4]) }}{% endif %}‹s›{% endfor %}",
    "loop": "{% if loop.first %}{% continue %}{% endif %}¦{% if loop.index == 2 %}{% break %}{% endif %}¦{{ loop.last }}{{ loop.revindex }}"
    "¦{{ loop.previtem|d('-') }}{{ loop.nextitem|d('-') }}¦{{ loop.cycle('o', 'e') }}{{ loop.changed(‹val›) }}¦{% continue %}",
}

WHITESPACE: Grammar = {
    "start": '#jinja2: {"trim_blocks": ‹flag›, "lstrip_blocks": ‹flag›, "keep_trailing_newline": ‹flag›‹more›}\n‹part›‹part›‹part›‹part›',
    "flag": "true¦false",
    "more": '¦¦, "line_statement_prefix": "%", "line_comment_prefix": "##"¦, "newline_sequence": "\\r\\n"',
    "w": "¦ ¦\n¦  \n¦\n  ¦\t¦x¦\n\n¦ y ¦\n \n ",
    "s": "¦¦-¦+",
    "part": "‹w›¦‹w›{{‹s› 1 }}‹w›¦‹w›{{ 'a' -}}‹w›¦‹w›{#‹s› c ‹s›#}‹w›¦‹w›{%‹s› if 1 ‹s›%}‹part›{%‹s› endif ‹s›%}‹w›"
    "¦‹w›{%‹s› raw %}‹w›{{ z }}‹w›{%‹s› endraw ‹s›%}‹w›¦{% raw -%}‹w›{% endraw %}¦\n % for i in [1,\n2]:‹w›\n‹part›\n% endfor\n¦‹w›## note\n",
}

FORMATS: Grammar = {
    "start": "{{ '%‹flags›‹flags›‹width›‹precision›‹verb›|' % (‹value›,) }}¦{{ '{:‹align›‹sign›‹alt›‹width›‹group›‹precision›‹type›}|'.format(‹value›) }}"
    "¦{{ '‹field› ‹field›'.format(‹value›, [1, {'k': 2}], n=‹value›, w=6) }}¦{{ '%(a)s %(b)5‹verb› %%' % {'a': ‹value›, 'b': ‹value›} }}",
    "flags": "¦¦-¦+¦ ¦#¦0", "width": "¦¦1¦8¦09", "precision": "¦¦.0¦.2¦.10", "verb": "s¦r¦d¦i¦x¦X¦o¦e¦f¦g¦G¦a",
    "align": "¦¦¦<¦>¦^¦*^¦0>¦=", "sign": "¦¦¦+¦ ", "alt": "¦¦¦#", "group": "¦¦¦,¦_", "type": "¦¦s¦d¦b¦x¦o¦e¦f¦g¦%",
    "value": "0¦7¦-42¦1234567¦10 ** 20¦0.5¦-1234.5678¦1e-5¦1e16¦100.0¦true¦none¦'é'¦'text'¦[1]",
    "field": "{}¦{0}¦{1[1][k]}¦{n!r}¦{n!s:>{w}}¦{{}}¦{n}¦{",
}

REGEXES: Grammar = {
    "start": "{{ '‹text›‹text›‹text›'|regex_replace('‹flag›‹re›', '‹replacement›', multiline=‹bool›)|tojson }}"
    "¦{{ '‹text›‹text›'|regex_search('‹flag›‹re›', ‹bool›) }}¦{{ '‹text›‹text›'|regex_match('‹re›') }}",
    "bool": "true¦false", "flag": "¦¦¦(?s)¦(?x)¦(?a)¦(?i)",
    "text": "a¦ab¦aab¦B¦ ¦\\n¦1.5¦é¦a-b_c¦{x}",
    "replacement": "-¦¦[\\\\g<0>]¦\\\\1¦\\\\n\\\\.¦\\\\q",
    "re": "‹atom›¦‹re›‹re›¦‹re›‹re›¦‹atom›‹repeat›¦‹atom›‹repeat›¦‹re›|‹re›¦‹anchor›‹re›¦‹re›‹anchor›¦(?=‹re›)¦(?!‹re›)¦(?<=a)¦(?<![b ])¦(‹atom›)\\\\1",
    "anchor": "^¦$¦\\\\b¦\\\\A¦\\\\Z",
    "atom": "a¦b¦.¦\\\\w¦\\\\W¦\\\\d¦\\\\s¦\\\\S¦[a-c]¦[^a\\\\s]¦[\\\\w.-]¦[]a]¦\\\\.¦é¦{¦\\\\-¦(‹re›)¦(?:‹re›)",
    "repeat": "*¦+¦?¦*?¦+?¦{2}¦{,2}¦{1,}",
}

WORDS = [
    *"a word longer-word - ? : , [ ] { } # & * ! | > ' \" % @ ` \\ --- ... = << ~ null No on 1 010 08 0x1F 1e3 1.5 .5 1:30 1_0 +1 .inf".split(),
    *[" ", " ", " ", "  ", "\n", "\n\n", "\t", "\r", ": ", " #", "é", "\xa0", "\x85", "\u2028", "\x1b", "😀", "2001-02-03", "some more text " * 3],
]


def data(chance: Random, depth: int) -> object:
    def text() -> str:
        return "".join(chance.choices(WORDS, k=chance.choice([0, 1, 1, 1, 2, 3, 12, 30])))

    kind = chance.randrange(8 if depth > 0 else 4)
    if kind < 3:
        return text()
    if kind == 3:
        return chance.choice([None, True, 0, -17, 1.0, 1e20, 1.5e-9, 10**25])
    items = [data(chance, depth - 1) for _ in range(chance.randrange(5))]
    return items if kind < 6 else {text(): item for item in items}


def yaml_writer(chance: Random) -> str:
    options: dict[str, list[object]] = {
        "default_flow_style": [None, True, False], "default_style": [None, "'", '"', "|", ">"], "indent": [2, 4, 7],
        "width": [20, 200], "allow_unicode": [True], "explicit_start": [True], "explicit_end": [True], "sort_keys": [False],
    }
    chosen = {name: chance.choice(values) for name, values in options.items() if chance.random() < 0.3}
    start = f"{{% set x = {data(chance, 3)!r} %}}" + chance.choice(["", "", "{% set x = {'a': x, 'b': [x, {1: x}]} %}"])
    call = chance.choice([f"x|yaml({chance.choice([None, True, False])})", f"salt.slsutil.serialize('yaml', x, **{chosen!r})"])
    return start + "{{ " + chance.choice([call] * 6 + ["x|json", "x|tojson(indent=1)", "x|pprint", "x"]) + " }}"


YAML: Grammar = {
    "start": "k: ‹value›\n¦- ‹value›\n- ‹value›¦‹scalar›: ‹value›\n‹scalar›: ‹value›\n¦a: &x {p: 1, q: ‹scalar›}\nb:\n  <<: *x\n  q: ‹value›\n",
    "value": "‹scalar›¦‹scalar›‹scalar›¦‹scalar› ‹scalar›¦[‹value›, ‹value›]¦{‹scalar›: ‹value›}¦'‹scalar›\n   ‹scalar›'¦\"‹scalar›\\t\\u00e9\""
    "¦‹block›\n     ‹scalar›\n\n      ‹scalar›\n¦\n    - ‹scalar›\n    - ‹scalar›: ‹scalar›¦!!str ‹scalar›¦‹scalar› # note",
    "block": "|¦>¦|-¦>+¦|2",
    "scalar": "a¦b¦0¦1¦7¦010¦0644¦09¦0o17¦0x1F¦0b11¦1_000¦-¦+¦.¦1.5¦1e3¦1.0e+3¦.inf¦22:22¦:¦yes¦No¦y¦~¦null¦2001-02-03¦é¦/x?y=1¦%¦@¦*¦,¦'q'",
}


def yaml_loader(chance: Random) -> str:
    return "{{ [" + json.dumps(expand(chance, YAML, "start", 4)) + "|load_yaml] }}"


def from_grammar(grammar: Grammar, depth: int) -> Callable[[Random], str]:
    return lambda chance: expand(chance, grammar, "start", depth)


KINDS: dict[str, Callable[[Random], str]] = {
    "expressions": from_grammar(EXPRESSIONS, 4),
    "precedence": from_grammar(PRECEDENCE, 4),
    "scopes": from_grammar(SCOPES, 6),
    "whitespace": from_grammar(WHITESPACE, 4),
    "formats": from_grammar(FORMATS, 2),
    "regexes": from_grammar(REGEXES, 5),
    "yaml-writer": yaml_writer,
    "yaml-loader": yaml_loader,
}
