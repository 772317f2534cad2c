// The rulebook. It follows blocks.typ.

#set page(paper: data.paper, margin: (x: 26mm, top: 22mm, bottom: 24mm))
#show heading.where(level: 1): set text(size: 26pt)
#show heading.where(level: 1): set block(below: 0.7em)
#show heading.where(level: 2): set text(size: 15pt, fill: accent)
#show heading.where(level: 2): set block(above: 1.4em, below: 0.7em)
#show heading.where(level: 3): set text(size: 12pt, fill: accent)

#for book in data.books {
  set page(
    foreground: stamp(book.draft),
    footer: context text(size: 9pt, fill: faint, grid(
      columns: (1fr, auto),
      gutter: 1em,
      directed(book.title, words(book.title.clusters().chunks(100).at(0, default: ()).join(default: ""))),
      counter(page).display(),
    )),
  )
  for (number, part) in book.pages.enumerate() {
    pagebreak(weak: true)
    show heading.where(level: 1): set text(size: 19pt) if number > 0
    if number == 0 { logo(20mm) }
    titled(part.title, 1)
    for (position, it) in part.blocks.enumerate() {
      // A sentence that leads to a table or a list stays with it.
      let next = part.blocks.at(position + 1, default: (is: ""))
      if it.is == "Paragraph" and next.is in ("Table", "Items") { block(sticky: true, shown(it)) } else { shown(it) }
    }
  }
}
