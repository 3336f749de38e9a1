#import "paper.typ": *
#show: on-paper.with("Key: " + data.title)
#set page(footer: footer("Key, not for handing out: " + data.student))

#banner("Key: " + data.title, data.student)
The answers asked for are in bold.
#conventions(data.conventions)
#for part in data.sections {
  section(part.heading)
  for line in part.lines { worked(line, bold: line.asked) }
}
#block(above: 12pt, data.conclusion)
