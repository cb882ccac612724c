"""Generated state trees for the benchmarks."""
Tree = dict[str, str]

MAP = """\
{% import_yaml 'ROLE/defaults.yaml' as defaults %}
{% set os_map = salt['grains.filter_by']({
    'Debian': {'log_dir': '/var/log'}, 'RedHat': {'log_dir': '/var/log/rh'}}, default='Debian') %}
{% do salt['defaults.merge'](defaults, os_map) %}
{% set app = salt['pillar.get']('app', default=defaults, merge=True) %}
"""
DEFAULTS = "workers: 4\noptions:\n" + "".join(f"  option_{i}: value {i}\n" for i in range(40))
CONF = """\
{%- from 'ROLE/map.jinja' import app with context -%}
# {{ site }} on {{ grains['id'] }} ({{ grains['os_family'] }})
workers = {{ app.workers }}
log = {{ app.log_dir }}/{{ site | replace('-', '_') }}.log
{% for key, value in app.options | dictsort -%}
{{ key | upper }} = {{ value | json }}
{% endfor -%}
"""
ROLE = """\
{% from tpldir ~ '/map.jinja' import app with context %}
{{ sls }}-packages:
  pkg.installed:
    - pkgs: [bash, coreutils, sed]
{{ sls }}-dir:
  file.directory:
    - name: {{ pillar.out }}/{{ sls }}
    - makedirs: True
    - mode: 755
    - require:
      - pkg: {{ sls }}-packages
{% for n in range(8) %}
{{ sls }}-site-{{ n }}:
  file.managed:
    - name: {{ pillar.out }}/{{ sls }}/site-{{ n }}.conf
    - source: salt://{{ tpldir }}/site.conf.j2
    - template: jinja
    - mode: '0640'
    - context: {site: site-{{ n }}}
    - require:
      - file: {{ sls }}-dir
    - onchanges_in:
      - cmd: {{ sls }}-reload
{% endfor %}
{{ sls }}-main:
  file.managed:
    - name: {{ pillar.out }}/{{ sls }}/main.conf
    - contents: "PermitRootLogin yes\\n"
    - replace: False
{{ sls }}-harden:
  file.replace:
    - name: {{ pillar.out }}/{{ sls }}/main.conf
    - pattern: '^PermitRootLogin .*$'
    - repl: PermitRootLogin no
{{ sls }}-link:
  file.symlink:
    - name: {{ pillar.out }}/{{ sls }}/current
    - target: site-0.conf
{{ sls }}-init:
  cmd.run:
    - name: touch {{ pillar.out }}/{{ sls }}/ready
    - creates: {{ pillar.out }}/{{ sls }}/ready
{{ sls }}-reload:
  cmd.run:
    - name: 'true'
"""
CHAIN = """\
{% for n in range(100) %}
{{ sls }}-{{ n }}:
  file.managed:
    - name: {{ pillar.out }}/{{ sls }}/{{ n }}
    - makedirs: True
    - contents: {{ sls }} {{ n }}
    {%- if n %}
    - require:
      - file: {{ sls }}-{{ n - 1 }}
    {%- endif %}
{% endfor %}
"""


def top(names: list[str]) -> str:
    return "base:\n  '*':\n" + "".join(f"    - {name}\n" for name in names)


def roles(count: int) -> Tree:
    names = [f"role{i}" for i in range(count)]
    files = {"top.sls": top(names)}
    for name in names:
        files |= {
            f"{name}/init.sls": ROLE,
            f"{name}/map.jinja": MAP.replace("ROLE", name),
            f"{name}/defaults.yaml": DEFAULTS,
            f"{name}/site.conf.j2": CONF.replace("ROLE", name),
        }
    return files


def chains(count: int) -> Tree:
    names = [f"chain{i}" for i in range(count)]
    return {"top.sls": top(names)} | {f"{name}.sls": CHAIN for name in names}


def site(count: int) -> Tree:
    state = "{{ pillar.out }}/www:\n  file.recurse:\n    - source: salt://www\n"
    pages = {f"www/{i % 40}/{i}.html": f"<p>page {i}</p>\n" * 200 for i in range(count)}
    return {"top.sls": top(["site"]), "site.sls": state} | pages


def motd() -> Tree:
    state = (
        "{{ pillar.out }}/motd:\n  file.managed:\n    - makedirs: True\n"
        "    - contents: \"{{ grains['id'] }} ({{ grains['os'] }} {{ grains['osrelease'] }})\"\n"
    )
    return {"top.sls": top(["motd"]), "motd.sls": state}
