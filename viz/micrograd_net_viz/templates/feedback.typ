#import "paper.typ": *
#show: on-paper.with("Feedback")

#if data.summary != none {
  banner("The class", "for the lecturer")
  block(data.summary.text)
  if data.summary.mistakes != () { numbers(data.summary.mistakes) }
  list(..data.summary.notes)
  new-leaf
}

#for paper in data.papers {
  banner(paper.heading, "")
  for comment in paper.comments {
    block(above: 12pt, below: 6pt, sticky: comment.line != none, comment.text)
    if comment.line != none { pad(left: 1em, worked(comment.line)) }
  }
  new-leaf
}
