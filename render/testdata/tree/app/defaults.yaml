z: 1
items: [a, {{ grains.os }}]
