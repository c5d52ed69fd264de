// The figure alone, as large as the margins of the page allow.
#let figure = json(bytes(sys.inputs.content))
#let (width, height) = figure.page_size
#set page(width: width * 1mm, height: height * 1mm, margin: figure.margin * 1mm)
#set document(date: none)
#place(image(bytes(figure.svg), format: "svg", width: 100%, height: 100%, fit: "contain"))
