// The blocks of rulespec/rulebook/document.py. Their text arrives as strings, which are never markup.
// It follows rulespec/typesetting/prelude.typ.

#let ink = rgb("#26221c")
#let faint = rgb("#5f594f")
#let rule = rgb("#c9c0ad")
#let accent = rgb(data.accent)
#let house = rgb("#1d54a8")

#set document(title: data.title, date: none)
#show: typeset
#set text(fill: ink, size: 11pt, lang: data.lang, dir: if data.rtl { rtl } else { ltr })
#set par(leading: 0.58em + extra-leading, spacing: 1.05em + extra-leading)
#set list(indent: 0.4em, spacing: 0.65em + extra-leading)
#set enum(indent: 0.2em, spacing: 0.75em + extra-leading)

// A line of a drawing, made smaller if its font is wider than was guessed.
#let lettering(it, unit) = context {
  let sized(size) = box(text(
    size: size, fill: rgb(it.fill), weight: if it.bold { "bold" } else { "regular" },
    dir: if it.rtl { rtl } else { ltr }, top-edge: "baseline", bottom-edge: "baseline", it.text,
  ))
  let unit = unit.to-absolute()
  let wanted = measure(sized(it.size * unit)).width
  let body = sized(it.size * unit * calc.min(1, it.room * unit / calc.max(wanted, 0.01pt)))
  let width = measure(body).width
  place(top + left, dx: it.x * unit - it.across * width, dy: it.y * unit, box(width: width + 0.01pt, body))
}

// The layers are those of rulespec/rulebook/layers.py.
#let drawing(it, width) = {
  let unit = width / it.width
  box(width: width, height: it.height * unit, clip: it.layers.len() > 1, {
    for (number, layer) in it.layers.enumerate() {
      if type(layer) == str {
        place(top + left, image(bytes(layer), format: "svg", alt: if number == 0 { it.alt }, width: width))
      } else { lettering(layer, unit) }
    }
  })
}

#let inline(it) = {
  if type(it) == str { words(it) }
  else if it.is == "Strong" { strong(words(it.text)) }
  else if it.is == "Link" { words(it.text) }
  else if it.is == "Faint" { linebreak() + text(size: 0.82em, fill: faint, words(it.text)) }
  else { box(baseline: 28%, drawing(it, calc.min(1.45 * it.width / it.height, 12) * 1em)) }
}

#let spoken(parts) = parts.map(inline).join()
#let sample(parts) = parts.map(part => if type(part) == str { part } else { part.at("text", default: "") }).join() + ""
#let paragraph(parts) = directed(sample(parts), block(width: 100%, par(spoken(parts) + [])))

#let titled(title, level) = directed(title, {
  show heading: set block(width: 100%)
  heading(level: level, words(title))
})

#let items(found, numbered) = {
  let bodies = found.map(it => spoken(it.line) + if it.under.len() > 0 { items(it.under, false) })
  directed(sample(found.first().line), if numbered { enum(..bodies) } else { list(..bodies) })
}

#let grid-of(it) = {
  set text(size: 0.94em)
  let is-long(column) = it.rows.any(row => row.at(column).any(part => {
    if type(part) == str { part.len() > 24 } else { part.at("text", default: "").len() > 24 }
  }) or row.at(column).len() > 4)
  let columns = range(it.head.len())
  table(
    columns: columns.map(column => if is-long(column) { 1fr } else { auto }),
    align: (x, y) => horizon + if x in it.figures { end } else { start },
    inset: (x, y) => {
      let before = if x == 0 { 0em } else if x in it.figures { 1.4em } else { 0.9em }
      (y: 0.42em, left: if data.rtl { 0em } else { before }, right: if data.rtl { before } else { 0em })
    },
    stroke: (x, y) => (top: {
      if y == 1 { 0.9pt + ink } else if y > 1 and (x > 0 or it.rows.at(y - 1).first().len() > 0) { 0.4pt + rule }
    }),
    table.header(..it.head.map(name => directed(name, strong(name)))),
    ..it.rows.map(row => row.enumerate().map(((column, parts)) => table.cell(breakable: false, {
      // A percentage stands beside its chance, so that the row stays low.
      let is-share = column in it.figures and parts.len() == 2 and parts.last().at("text", default: "").len() < 8
      if is-share { parts.first() + box(width: 3.4em, text(size: 0.9em, fill: faint, parts.last().text)) }
      else { directed(sample(parts), spoken(parts)) }
    }))).flatten(),
  )
}

#let legend(it) = {
  set align(center)
  set text(size: 0.88em, fill: faint)
  if it.caption != "" { directed(it.caption, block(above: 0.6em, width: 100%, words(it.caption))) }
  if it.key.len() > 0 {
    block(above: 0.6em, width: 100%, it.key.map(entry => directed(sample(entry), box(spoken(entry)))).join(h(1.2em)))
  }
}

// `tallest` bounds a figure's height.
#let figure-of(it, tallest) = block(width: 100%, breakable: false, layout(room => {
  set align(center)
  // Among the rules, a long figure may take most of a page rather than be too small to read.
  let limit = if tallest < 100mm { tallest } else { calc.max(tallest, calc.min(it.height * 0.32pt, 200mm)) }
  let width = calc.min(room.width, it.width * 0.45pt, limit * it.width / it.height)
  block(drawing(it, width))
  legend(it)
}))

#let logo(height) = if data.logo != none {
  drawing(data.logo, calc.min(3 * height, height * data.logo.width / data.logo.height))
}

#let shown(it, tallest: 110mm) = {
  if it.is == "Heading" {
    titled(it.text, it.level)
  } else if it.is == "Paragraph" {
    if it.style == "ruling" {
      block(stroke: (left: 1.4pt + rule), inset: (left: 0.8em, y: 0.2em), paragraph(it.line))
    } else {
      set text(size: 1.12em) if it.style == "lead"
      set text(size: 0.88em, fill: faint) if it.style == "note"
      paragraph(it.line)
    }
  } else if it.is == "Items" {
    items(it.items, it.numbered)
  } else if it.is == "Table" {
    block(breakable: it.rows.len() > 8, grid-of(it))
  } else if it.is == "Figure" {
    figure-of(it, tallest)
  } else if it.is == "Pair" {
    block(width: 100%, breakable: false, {
      grid(columns: (1fr, 1fr), gutter: 1em, figure-of(it.first, tallest), figure-of(it.second, tallest))
      legend(it)
    })
  } else if it.is == "Code" {
    set par(hanging-indent: 4em, leading: 0.45em + extra-leading, spacing: 0.45em + extra-leading)
    set text(font: families("DejaVu Sans Mono"), size: 7.2pt, dir: ltr)
    block(it.text.split("\n").map(row => {
      par(words(row).replace(regex("^ *"), found => "\u{a0}" * calc.max(found.text.len(), int(row == ""))))
    }).join())
  } else {
    let looks = (
      facts: (fill: rgb("#f6f1e6")),
      house-rule: (fill: rgb("#eef3fb"), stroke: (left: 2.5pt + house)),
      example: (stroke: 0.6pt + rule),
      warning: (stroke: (paint: accent, thickness: 1.5pt, dash: "dashed")),
    )
    let colour = if it.kind == "house-rule" { house } else { accent }
    let body = {
      let title = text(size: 0.94em, weight: "bold", fill: colour, words(it.title))
      directed(it.title, block(width: 100%, sticky: true, title))
      let inner = if it.kind == "example" { calc.min(tallest, 62mm) } else { tallest }
      it.blocks.map(part => shown(part, tallest: inner)).join()
    }
    let framed = block.with(width: 100%, inset: 0.75em, ..looks.at(it.kind))
    layout(room => framed(breakable: measure(framed(body), width: room.width).height > 150mm, body))
  }
}

#let stamp(draft) = if draft { rotate(-45deg, text(size: 90pt, fill: rgb("#8c2f1b1c"), weight: "bold", data.words.draft)) }
