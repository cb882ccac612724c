site:
  title: Hello from pinch
  pages: [index, about]
