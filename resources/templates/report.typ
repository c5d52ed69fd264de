// A report (regress_gui/report/content/parts.py) as pages. Its strings are printed, never evaluated.
#import "maths.typ": render-formula

#let report = json(bytes(sys.inputs.content))

#let text-colour = rgb("#1c2530")
#let muted = rgb("#5f6b7a")
#let rule = rgb("#c9d0d9")
#let accent = rgb("#005a8f")
#let warning = rgb("#a84300")

#set document(title: report.title, author: if report.author == "" { () } else { report.author })
#set page(
  width: report.page_size.first() * 1mm,
  height: report.page_size.last() * 1mm,
  margin: (x: 20mm, top: 17mm, bottom: 17mm),
  footer: context if counter(page).final().first() > 1 {
    align(center, text(8.5pt, muted, counter(page).display("1 / 1", both: true)))
  },
)
#set text(
  font: ("Libertinus Serif", "Noto Serif CJK SC", "Songti SC", "SimSun"),
  lang: report.language.split("-").first(),
  size: 10pt,
  fill: text-colour,
  number-width: "tabular",
)
#set par(leading: 0.5em, spacing: 0.7em)
#set block(spacing: 0.9em)
#show heading: set text(10.5pt, accent, weight: "semibold")
#show heading: set block(above: 1.2em, below: 0.6em)

// A word longer than any line must be able to break.
#let allow-breaks(content) = content.replace(regex("[!-~]{48,}"), run => run.text.clusters().join("\u{200b}"))

// The letters that stand for quantities, in italics.
#let italicize-symbols(content) = {
  show regex("\b[xymbnR]\b"): emph
  allow-breaks(content)
}

// A zero-width last column keeps the first and last rows together, which prevents orphan rows.
#let keep-rows(index, count) = {
  let tied = calc.min(4, calc.quo(count, 2))
  if tied > 1 and index in (0, count - tied) {
    (table.cell(rowspan: tied, breakable: false, inset: 0pt, none),)
  } else if tied <= 1 or (tied <= index and index < count - tied) {
    (table.cell(inset: 0pt, none),)
  } else { () }
}

#let render-rows(part, first, last) = table(
  columns: (auto,) * part.header.len() + (0pt,),
  align: (x, y) => (if x in part.text_columns { left } else { right }) + (if y == 0 { bottom } else { top }),
  inset: (x: if part.is_splittable { 4pt } else { 6pt }, y: 2.6pt),
  stroke: none,
  table.header(
    table.hline(stroke: 0.7pt + text-colour),
    ..part.header.map(name => table.cell(inset: (y: 3.6pt), text(weight: "semibold", allow-breaks(name)))),
    table.cell(inset: 0pt, none),
    table.hline(stroke: 0.4pt + text-colour),
  ),
  ..range(first, last)
    .map(index => (
      part.rows.at(index).map(cell => text(if index in part.muted_rows { muted } else { text-colour }, allow-breaks(cell))),
      keep-rows(index - first, last - first),
    ))
    .flatten(),
  table.hline(stroke: 0.7pt + text-colour),
)

// Return the rows that have the longest cells of each column, as measuring all would be slow.
#let select-widest-rows(rows) = if rows.len() <= 100 { rows } else {
  range(rows.first().len()).map(column => rows.sorted(key: row => -row.at(column).len()).slice(0, 10)).join()
}

// A narrow table of many rows is split into chunks placed side by side.
#let render-table(part) = layout(available => {
  let size = if part.is_splittable { 8.5pt } else { 9pt }
  set text(size)
  let count = part.rows.len()
  let gap = 14pt
  let sample = part + (rows: select-widest-rows(part.rows))
  let natural = measure(text(size, render-rows(sample, 0, sample.rows.len()))).width
  let chunk-count = if part.is_splittable { calc.floor((available.width + gap) / (natural + gap)) } else { 1 }
  let length = calc.ceil(count / calc.max(calc.min(chunk-count, calc.ceil(count / 4)), 1))
  let starts = range(0, count, step: calc.max(length, 1))
  if starts.len() > 1 {
    block(breakable: length > 25, grid(
      columns: starts.len(),
      column-gutter: gap,
      ..starts.map(first => render-rows(part, first, calc.min(first + length, count))),
    ))
  } else {
    set text(8pt) if natural > available.width
    block(breakable: count > 8, render-rows(part, 0, count))
  }
})

#let render-statistics(statistics, gap, colour) = par(
  leading: 0.65em,
  statistics
    .map(statistic => box({
      text(colour, italicize-symbols(statistic.name))
      if statistic.value.starts-with("<") { " " } else if statistic.value.starts-with("F(") { ": " } else { " = " }
      allow-breaks(statistic.value)
    }))
    .join(h(gap, weak: true) + sym.zws),
)

#let render-part(part) = if part.part_type == "paragraph" {
  if part.style == "warning" {
    block(stroke: (left: 1.5pt + warning), inset: (left: 6pt, y: 2pt), spacing: 0.6em, allow-breaks(part.text))
  } else if part.style == "note" {
    par(text(9pt, muted, allow-breaks(part.text)))
  } else {
    par(allow-breaks(part.text))
  }
} else if part.part_type == "statistics" {
  render-statistics(part.statistics, 1.6em, muted)
} else if part.part_type == "table" {
  render-table(part)
} else if part.part_type == "figure" {
  align(center, image(bytes(part.svg), format: "svg", alt: part.alt_text))
} else if part.part_type == "subheading" {
  block(sticky: true, above: 1.1em, below: 0.6em, text(weight: "semibold", part.text))
} else if part.part_type == "formula" {
  block(breakable: false, inset: (left: 1.5em), spacing: 0.8em, layout(available => render-formula(part.expression, available.width)))
} else if part.part_type == "command" {
  // In boxes, so that no line breaks at the hyphen of an option.
  block(fill: rgb("#f3f5f8"), inset: 5pt, radius: 2pt, width: 100%, text(
    8pt,
    font: "DejaVu Sans Mono",
    part.arguments.map(word => box(if word.len() > 90 { allow-breaks(word) } else { word })).join(" "),
  ))
}

#let body = {
  block(below: 0.75em, text(
    if report.title.len() > 70 { 14pt } else { 18pt },
    weight: "semibold",
    allow-breaks(report.title),
  ))
  let byline = (report.author, report.date, ..report.provenance).filter(item => item != "")
  block(stroke: (bottom: 0.5pt + rule), inset: (bottom: 7pt), width: 100%, text(
    9pt,
    muted,
    allow-breaks(byline.join("  ·  ")),
  ))
  for note in report.notes { par(allow-breaks(note)) }
  if report.equation != "" {
    let size = if report.equation.len() > 90 { 11pt } else { 16pt }
    block(above: 1.2em, below: 0.9em, text(size, italicize-symbols(report.equation)))
    text(10.5pt, render-statistics(report.key_statistics, 1.6em, text-colour))
  }
  for section in report.sections {
    if section.title != "" { heading(section.title) }
    for part in section.parts { render-part(part) }
  }
}

// A report that is a little too long for one page is set smaller, to fit on it.
#let rows = report.sections.map(s => s.parts.map(part => part.at("rows", default: ()).len()))
#context {
  let (width, height) = (page.width - 40mm, page.height - 34mm)
  let fits-page(factor) = measure(block(width: width / factor, body)).height * factor <= height
  let factor = if rows.flatten().sum(default: 0) <= 70 { (1, 0.94, 0.88, 0.83).find(fits-page) }
  if factor in (none, 1) { body } else {
    place(scale(factor * 100%, origin: top + left, block(width: width / factor, height: height / factor, body)))
  }
}
