"""Seeded random Nix expressions. Most are well typed, and a few are not on purpose."""

import random
import re

KINDS = ["int", "float", "bool", "string", "list", "set"]

# In a form, <kind> is a random expression of that kind, in parentheses unless it is <~kind>.
# <kind|x:other> may also use the variable x, of another kind.
FORMS = {
    "int": """
        <~int> + <~int>; <~int> - <~int>; <~int> * <~int>; <~int> / <int>; -<int>; - <~int>
        builtins.length <list>; builtins.stringLength <string>; builtins.bitAnd <int> <int>; builtins.bitOr <int> <int>
        builtins.bitXor <int> <int>; builtins.compareVersions <version> <version>; builtins.floor (<small> / 3.0)
        builtins.ceil (<small> / 7.0); builtins.foldl' (x: y: <int|x:int,y:any>) <int> <list>; builtins.sub <int> <int>
    """,
    "float": "<~float> + <~int>; <~int> * <~float>; <~float> - <~float>; <float> / <float>; -<float>; builtins.add <float> <int>",
    "bool": """
        <~bool> && <~bool>; <~bool> || <~bool>; <~bool> -> <~bool>; !<~bool>; <any> == <any>; <~int> != <~float>
        <~int> < <~int>; <string> <= <string>; <float> > <int>; <ints> >= <ints>; <~set> ? <key>; <any> ? <key>.<key>
        builtins.elem <any> <list>; builtins.any (x: <bool|x:any>) <list>; builtins.all (x: <bool|x:any>) <list>
        builtins.hasAttr <word> <set>; builtins.isString <any>; builtins.isFloat <any>; builtins.hasContext <string>
        (let x = <any>; in [ x ] == [ x ]); (let f = y: y; s = { inherit f; }; in s == s && [ f ] == [ s.f ]); <drv> == <drv>
    """,
    "string": """
        <~string> + <~string>; "a${<~string>}b"; toString <any>; builtins.typeOf <any>; builtins.toJSON <any>; builtins.toXML <any>
        builtins.substring <small> <small> <string>; builtins.concatStringsSep <string> (map toString <list>); <indented>; <indented>
        builtins.replaceStrings [ <word> <word> ] [ <string> <string> ] <string>; baseNameOf <string>; dirOf <string>
        builtins.hashString "sha1" <string>; toString (/a/b + <string>); toString /a/${<word>}/c; <drv>.drvPath; "${<drv>}"
        builtins.convertHash { hash = builtins.hashString "md5" <string>; hashAlgo = "md5"; toHashFormat = "nix32"; }
        "${{ __toString = x: <string|x:function>; }}"; builtins.toFile "f" <string>; builtins.placeholder <word>
    """,
    "list": """
        [ <any> <any> <any> ]; [ <any> ]; <~list> ++ <~list>; map (x: <any|x:any>) <list>; builtins.filter (x: <bool|x:any>) <list>
        builtins.genList (x: <any|x:int>) <small>; builtins.attrNames <set>; builtins.attrValues <set>; builtins.tail <list>
        builtins.concatMap (x: <list|x:any>) <list>; builtins.concatLists [ <list> <list> ]; builtins.sort (a: b: a / 2 < b / 2) <ints>
        builtins.catAttrs <word> [ <set> <set> ]; builtins.splitVersion <version>; builtins.split <regex> <subject>
        [ (builtins.match <regex> <subject>) ]; builtins.split <regex> <subject>; [ (builtins.fromJSON (builtins.toJSON <any>)) ]
        builtins.genericClosure { startSet = [ { key = <small>; } ]; operator = x: [ { key = x.key / 2; } { key = <small>; } ]; }
    """,
    "set": """
        { <key> = <~any>; <key> = <~any>; }; { <key>.<key> = <~any>; <key>.<key> = <~any>; }; <~set> // <~set>
        rec { a = <any|b:int>; b = <int>; <key> = <any|a:any>; }; { inherit (<~set>) a; c = <any>; }; { d = { a = 1; }; d.<key> = <any>; }
        builtins.mapAttrs (x: y: <any|x:string,y:any>) <set>; removeAttrs <set> [ <word> <word> ]; builtins.intersectAttrs <set> <set>
        builtins.listToAttrs [ { name = <word>; value = <any>; } { name = <word>; value = <any>; } ]; builtins.parseDrvName <version>
        builtins.zipAttrsWith (x: y: <any|x:string,y:list>) [ <set> <set> ]; builtins.groupBy builtins.typeOf <list>
        builtins.partition (x: <bool|x:any>) <list>; builtins.tryEval (if <bool> then throw "x" else <any>)
        builtins.tryEval (assert <bool>; <any>); builtins.getContext <string>; builtins.functionArgs ({ a, b ? 1, ... }: 1)
    """,
    "drv": """
        derivation { name = "n"; system = "s"; builder = <string> + "b"; x = <any>; args = <list>; }
        derivation { name = "m"; system = "s"; builder = "b"; x = <drv>; y = <drv>.drvPath; __ignoreNulls = <bool>; z = null; }
        (derivation { name = "o"; system = "s"; builder = "b"; outputs = [ "dev" "out" ]; x = <any>; __structuredAttrs = <bool>; }).out
        derivation { name = "f"; system = "s"; builder = "b"; x = <any>; outputHashMode = <mode>; outputHashAlgo = <algorithm>; outputHash = ""; }
    """,
}

# These give whichever kind stands for K.
ANY_KIND = """
    if <~bool> then <~K> else <~K>; let x = <~int>; y = <~string|x:int>; in <~K|x:int,y:string>; (x: <~K|x:list>) <list>
    with { w = <int>; }; <~K|w:int>; ({ x, y ? <int|x:set>, ... }@z: <K|x:set,y:int,z:set>) { x = <set>; }
    { a.b = <K>; }.a.b; { a = 1; }.<key>.<key> or <K>; builtins.seq <any> <K>; builtins.elemAt [ (abort "lazy") <K> ] 1
    { __functor = self: x: <K|x:bool>; } <bool>; let inherit ({ x = <K>; }) x; in x; builtins.deepSeq <any> <K>; /* c */ <~K>
"""

WORDS = ['"a"', '"b"', '"c"', '""', '"a b"', '"ab"']
LEAVES = {
    "int": ["0", "1", "2", "3", "7", "42", "007", "1000000007", "3037000500", "9223372036854775807"],
    "float": ["0.5", "1.0", ".25", "2.", "1.5e3", "1.0e-7", "0.1", "123456789.125", "1.e16", "0.0"],
    "bool": ["true", "false"],
    "string": [*WORDS, '"é✓"', r'"a\nb\t\"\\\q"', r'"$${x}\${y}$"', '"/a/b/"', '"a/../b"', "x:y/z", '"<&>"'],
    "list": ["[ ]", "[ 1 2 3 ]", '[ "a" null true ]', "[ [ ] 1 [ 2 ] ]"],
    "set": ["{ }", "{ a = 1; }", '{ b = "x"; a.a = 2; c = null; }'],
    "drv": ['derivation { name = "d"; system = "s"; builder = "b"; }'],
}
CHOICES = {
    "small": ["0", "1", "2", "3", "5", "9", "(-1)"],
    "word": WORDS,
    "key": ["a", "a", "b", "c", "or", "x-y'", '"a b"', '${"c"}', '"${"e"}"', '${"f" + ""}', '${"g" + ""}'],
    "mode": ['"flat"', '"recursive"'],
    "algorithm": ['"sha256"', '"sha1"', '"sha512"'],
}
PIECES = {
    "version": ["1", "2", "10", "01", ".", ".", "-", "a", "pre", "rc", "_", "99999999999"],
    "subject": ["a", "a", "b", "c", "ab", "1", " ", ".", "\\n", "-"],
    "indented": [" ", "  ", "  ", "\n", "\n", "\n  ", "a", "\t", "''$", "'''", "''\\n", "''\\ ", '${"i"}', '${" "}', "$", "$$", "'x", "\\", "{"],
}
REGEX_ATOMS = ["a", "b", "c", ".", "[ab]", "[^a]", "[[:alpha:]]", "[a-c1-]", "\\\\.", " "]


def forms(text: str) -> list[str]:
    """Split at line ends, and at each semicolon that is outside brackets and ends no binding."""
    found: list[str] = []
    for line in text.strip().splitlines():
        pending = ""
        for part in line.strip().split("; "):
            pending += part
            is_open = sum(map(pending.count, "({")) > sum(map(pending.count, ")}")) or pending.count("let ") > pending.count(" in ")
            if is_open or (pending.startswith("with") and pending.endswith("}")):
                pending += "; "
            else:
                found.append(pending)
                pending = ""
    return found


class Generator:
    """Makes the same expressions for the same seed."""

    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.forms = {kind: forms(text) for kind, text in FORMS.items()}
        self.any_kind = forms(ANY_KIND)

    def expression(self, kind: str, depth: int, variables: dict[str, str]) -> str:
        choose, chance = self.random.choice, self.random.random
        if kind == "any" or chance() < 0.005:
            kind = choose(KINDS)
        if depth == 0 or chance() < 0.15:
            usable = [name for name, its in variables.items() if its == kind or (its == "any" and chance() < 0.2)]
            return choose(usable if usable and chance() < 0.7 else LEAVES[kind])
        form = choose(self.any_kind).replace("K", kind) if chance() < 0.2 else choose(self.forms[kind])
        return re.sub(r"<(~?)(\w+)(?:\|([\w:,]+))?>", lambda hole: self.fill(hole, depth - 1, variables), form)

    def fill(self, hole: re.Match[str], depth: int, variables: dict[str, str]) -> str:
        bare, kind, bound = hole.groups()
        if kind in CHOICES:
            return self.random.choice(CHOICES[kind])
        if kind in PIECES:
            quote = "''" if kind == "indented" else '"'
            return quote + "".join(self.random.choices(PIECES[kind], k=self.random.randrange(12 if kind == "indented" else 6))) + quote
        if kind == "regex":
            return f'"{self.regex(2)}"'
        if kind == "ints":
            return "[ " + " ".join(self.random.choices(CHOICES["small"], k=self.random.randrange(6))) + " ]"
        more = dict(pair.split(":") for pair in bound.split(",")) if bound else {}
        text = self.expression(kind, depth, variables | more)
        needs_parentheses = re.match(r"(/\* c \*/ )*(if|let|with) ", text) and self.random.random() < 0.95
        return text if bare and not needs_parentheses else f"({text})"

    def regex(self, depth: int) -> str:
        choose, text = self.random.choice, ""
        for _ in range(self.random.randint(1, 3)):
            if depth and self.random.random() < 0.3:
                # A repeated group never matches nothing: what it then captures differs, as docs/nix.md says.
                inner = self.regex(depth - 1)
                text += choose([f"({inner})", f"({inner})", f"({inner})?", f"({choose(REGEX_ATOMS)}({inner}))*"])
            else:
                text += choose(REGEX_ATOMS) + choose(["", "", "", "*", "+", "?", "{1,2}"])
        if depth and self.random.random() < 0.25:
            text += "|" + self.regex(depth - 1)
        return choose(["", "", "", "", "^"]) + text + choose(["", "", "", "", "$"]) if depth == 2 else text
