// The table card: one page of two columns, in the largest type at which it fits. It follows blocks.typ.

#set page(paper: data.paper, margin: 13mm, foreground: stamp(data.draft))
#show heading: it => pad(top: 0.5em, text(size: 1.05em, fill: accent, weight: "bold", it.body))
#let gutter = 7mm

#let sized(it, size) = block(width: 100%, text(size: size, shown(it, tallest: 62mm)))

// How many blocks from `first` on fit in a column. Neither a heading nor the words before a table end one.
#let fitting(blocks, heights, first, room, gap) = {
  let (used, last) = (-gap, first)
  while last < blocks.len() and used + gap + heights.at(last) <= room {
    used += gap + heights.at(last)
    last += 1
  }
  let leads-on(end) = blocks.at(end - 1).is == "Heading" or blocks.at(end).is == "Table"
  while last > first + 1 and last < blocks.len() and leads-on(last) { last -= 1 }
  last
}

#let arranged(draft, size, width, room) = {
  let gap = size * 0.95
  let heights = draft.blocks.map(it => measure(sized(it, size), width: width).height)
  let cut(height) = {
    let middle = fitting(draft.blocks, heights, 0, height, gap)
    (middle, fitting(draft.blocks, heights, middle, height, gap))
  }
  // The shortest columns that hold it all are the most even.
  let even = range(8, 21).map(share => cut(room * share / 20)).find(cuts => cuts.last() == heights.len())
  let (middle, end) = if even == none { cut(room) } else { even }
  (draft: draft, size: size, gap: gap, middle: middle, end: end, fits: even != none)
}

#let best(width, room) = {
  let found = none
  for draft in data.drafts {
    for size in (13, 12, 11, 10.5, 10, 9.5, 9, 8.5, 8, 7.5, 7).filter(size => size >= draft.least) {
      found = arranged(draft, size * 1pt, width, room)
      if found.fits { return found }
    }
  }
  found
}

#layout(whole => {
  let letters = data.title.clusters()
  let name = letters.slice(0, calc.min(200, letters.len())).join()
  let size = if letters.len() > 50 { 14pt } else { 22pt }
  let head = block(width: 100%, stroke: (bottom: 1pt + ink), inset: (bottom: 3mm), {
    let title = directed(name, text(size: size, weight: "bold", words(name)))
    grid(columns: (1fr, auto), align: horizon, title, logo(10mm))
  })
  let room = whole.height - measure(head, width: whole.width).height - 12mm
  let card = best((whole.width - gutter) / 2, room)
  let column(first, last) = stack(
    spacing: card.gap,
    ..card.draft.blocks.slice(first, last).map(it => sized(it, card.size)),
  )
  let foot = {
    if not card.fits { data.words.first_part }
    else if not card.draft.whole { data.words.no_rulings }
  }
  block(height: whole.height, breakable: false, {
    stack(spacing: 5mm, head, grid(
      columns: (1fr, 1fr),
      gutter: gutter,
      column(0, card.middle),
      column(card.middle, card.end),
    ))
    place(bottom, text(size: 9pt, fill: faint, foot))
  })
})
