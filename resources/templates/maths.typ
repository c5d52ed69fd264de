// Formulas (regress_gui/present/explain/notation.py) as maths that wraps, and so never overflows.
// `style` has the width to fill, the colour of each term, and a mark for a term's edges.

#let apply-colour(style, name, body) = if name in style.colours {
  text(rgb(style.colours.at(name)), body)
} else { body }

#let add-spacing(sign, gap) = h(gap) + math.class("normal", symbol(sign)) + h(gap)

#let render-node(style, node) = {
  let (kind, name, parts) = node
  let inner = if kind == "matrix" { () } else { parts.map(part => render-node(style, part)) }
  if kind == "letter" {
    apply-colour(style, name, if name == "ŷ" { $hat(y)$ } else if name == "ȳ" { $macron(y)$ } else { symbol(name) })
  } else if kind == "number" { text(name) }
  else if kind == "name" { math.class("normal", math.upright(text(name))) }
  else if kind == "sum" { math.inline(math.sum) }
  else if kind == "relation" { add-spacing(name, 0.28em) }
  else if kind == "sign" { add-spacing(name, 0.22em) }
  else if kind == "gap" { h(if name.len() > 1 { 1.2em } else { 0.17em }) }
  else if kind == "mark" { math.class("normal", symbol(name)) }
  else if kind == "brackets" { math.lr([#symbol("(")#inner.sum(default: [])#symbol(")")]) }
  else if kind == "fraction" { math.frac(..inner) }
  else if kind == "raised" { math.attach(inner.first(), tr: inner.last()) }
  else if kind == "lowered" { math.attach(inner.first(), br: inner.last()) }
  else if kind == "term" { (style.edge)(name) + apply-colour(style, name, inner.join()) + (style.edge)(name) }
  else if kind == "matrix" {
    let rows = parts.map(row => row.last().map(cell => render-node(style, cell)))
    math.mat(delim: "[", column-gap: 0.9em, ..rows)
  } else { inner.sum(default: []) }
}

// A table or matrix this much too wide is better set smaller than cut.
#let overflow-tolerance = 1.2

#let set-maths(body) = box(math.equation(math.display(body)))

// What is still too wide is set smaller.
#let size-to-fit(width, available-width) = if width <= available-width { 1em } else { 0.98em * (available-width / width) }

// Consecutive runs of `count` columns, each as long as `build` can make it within `available-width`.
#let split-columns(count, available-width, build) = {
  let first = 0
  while first < count {
    let width(last) = measure(build(first, last)).width
    let last = range(count, first, step: -1).find(k => k == first + 1 or width(k) <= overflow-tolerance * available-width)
    ((first, last, size-to-fit(width(last), available-width)),)
    first = last
  }
}

// A matrix that is too wide goes on in the next line, with its brackets left open at the cut.
#let split-matrix(style, before, matrix, available-width) = {
  let rows = matrix.last().map(row => row.last().map(cell => render-node(style, cell)))
  let count = rows.first().len()
  let build(first, last) = set-maths({
    if first == 0 { before } else { $dots.c thin$ }
    let ends = (if first == 0 { "[" }, if last == count { "]" })
    math.mat(delim: ends, column-gap: 0.9em, ..rows.map(row => row.slice(first, last)))
    if last < count { $thin dots.c$ }
  })
  split-columns(count, available-width, build).map(((first, last, size)) => text(size, build(first, last)))
}

#let split-run(style, run, available-width) = {
  let (unsplit, nodes) = (set-maths(render-node(style, run)), run.last())
  let width = measure(unsplit).width
  if width > overflow-tolerance * available-width and nodes.last().first() == "matrix" {
    split-matrix(style, render-node(style, ("row", "", nodes.slice(0, -1))), nodes.last(), available-width)
  } else { (text(size-to-fit(width, available-width), unsplit),) }
}

// Lines break before a relation if that is enough, and else before a sign.
#let render-equation(style, sides) = {
  let left = measure(set-maths(render-node(style, sides.first()))).width
  let indent = if sides.len() == 1 { 0pt } else if left < 0.2 * style.width { left } else { 1em.to-absolute() }
  let boxes = for (index, side) in sides.enumerate() {
    let available-width = style.width - if index == 0 { 0pt } else { indent }
    let unsplit = set-maths(render-node(style, side))
    if measure(unsplit).width <= available-width { (unsplit,) } else {
      for run in side.last() { split-run(style, run, style.width - indent) }
    }
  }
  par(hanging-indent: indent, leading: 0.6em, linebreaks: "simple", boxes.join(sym.zws))
}

// Plain digits are set as text, which is several times quicker.
#let table-cell(style, cell) = if cell.last().all(node => node.first() in ("number", "mark")) {
  text(font: "New Computer Modern Math", weight: 450, cell.last().map(node => node.at(1)).sum(default: ""))
} else { set-maths(render-node(style + (edge: name => none), cell)) }

// Each run of a table's columns repeats the row numbers. A row that has a name is one term.
#let render-table(style, rows) = {
  let cells = rows.map(row => row.last().map(cell => table-cell(style, cell)))
  let rule = 0.05em + text.fill
  let build(first, last, edge: name => none) = text(0.92em, table(
    columns: 1 + last - first,
    align: right + bottom,
    inset: (x: 0.42em, y: 0.32em),
    stroke: (x, y) => (top: if y in (1, rows.len() - 1) { rule }, right: if x == 0 { rule }),
    ..for (row, set-row) in rows.zip(cells) {
      let mark = if row.at(1) != "" { box(edge(row.at(1))) }
      (mark + set-row.first(), ..set-row.slice(first + 1, last), set-row.at(last) + mark)
    },
  ))
  let parts = split-columns(cells.first().len() - 1, style.width, build).map(((first, last, size)) => {
    text(size, build(first, last, edge: style.edge))
  })
  stack(spacing: 0.8em, ..parts)
}

#let render-formula(node, width, colours: (:), edge: name => none) = {
  let style = (width: width, colours: colours, edge: edge)
  set text(top-edge: "bounds", bottom-edge: "bounds")
  context if node.first() == "table" { render-table(style, node.last()) } else { render-equation(style, node.last()) }
}
