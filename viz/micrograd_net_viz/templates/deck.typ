#let deck = json(bytes(sys.inputs.data))
#set document(title: deck.title, date: none)
#set page(width: deck.width * 0.5pt, height: deck.height * 0.5pt, margin: 0pt)
#for slide in deck.slides {
  page(image(bytes(slide), format: "svg", width: 100%))
}
