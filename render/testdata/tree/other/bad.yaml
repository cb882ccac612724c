a: 1
{% for i in [1] %}
b: {{ i }}: 2
{% endfor %}
