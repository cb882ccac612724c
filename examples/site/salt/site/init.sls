{% set folder = opts.root_dir ~ '/www' %}

site-folder:
  file.directory:
    - name: {{ folder }}
    - makedirs: True

{% for page in pillar.site.pages %}
page-{{ page }}:
  file.managed:
    - name: {{ folder }}/{{ page }}.html
    - source: salt://site/page.html.jinja
    - template: jinja
    - mode: '0644'
    - context:
        page: {{ page }}
    - require:
      - file: site-folder
{% endfor %}

site-map:
  cmd.run:
    - name: ls *.html > sitemap.txt
    - cwd: {{ folder }}
    - onchanges:
      - file: page-*
