// One page for each formula of the Explain tab, with the edges of its terms marked.
#import "maths.typ": render-formula

#let content = json(bytes(sys.inputs.content))
#set page(width: content.width * 1pt, height: auto, margin: (x: 2pt, y: 5pt), fill: none)
#set text(content.font_size * 1pt, rgb(content.text_colour))

#let edge(name) = [#metadata(name)<edge>]

#for node in content.formulas {
  pagebreak(weak: true)
  render-formula(node, content.width * 1pt - 4pt, colours: content.colours, edge: edge)
}
