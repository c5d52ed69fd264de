// The figure alone, on a page of its own size.
#let figure = json(bytes(sys.inputs.content))
#set page(width: figure.width * 1mm, height: figure.height * 1mm, margin: 0pt)
#set document(date: none)
#place(image(bytes(figure.svg), format: "svg", width: 100%, height: 100%))
