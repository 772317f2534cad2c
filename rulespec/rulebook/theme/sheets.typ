// The print-outs, laid out by rulespec/rulebook/pdf.py. It follows blocks.typ.

#let cut = (paint: rule, thickness: 0.5pt, dash: "dashed")

#for sheet in data.pages {
  let shared = sheet.columns * sheet.rows > 1
  page(paper: data.paper, flipped: sheet.flipped, margin: 12mm, foreground: stamp(data.draft), grid(
    columns: (1fr,) * sheet.columns,
    rows: (1fr,) * sheet.rows,
    inset: if shared { 4mm } else { 0mm },
    stroke: if shared { cut },
    ..sheet.figures.map(number => layout(room => {
      let it = data.figures.at(number)
      let size = if sheet.unit > 0 { (caption: it.caption + " " + data.words.true_size) }
      let under = legend(it + size)
      let height = room.height - measure(under, width: room.width).height - if shared { 0mm } else { 4mm }
      let width = if sheet.unit > 0 { it.width * sheet.unit * 1mm } else { calc.min(room.width, height * it.width / it.height) }
      block(width: room.width, height: room.height, place(center + horizon, { block(drawing(it, width)); under }))
    })),
  ))
}
