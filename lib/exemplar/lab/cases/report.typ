// Every string comes from report.json and is shown as it is: Typst never reads a string as markup.
#let report = json("report.json")
#let grey = luma(90)

#set document(title: report.title, date: datetime.today())
#set text(font: "Libertinus Serif", size: 10.5pt, hyphenate: false, ligatures: false)
#set par(leading: 0.55em, spacing: 0.9em)
#set page(paper: "a4", margin: (x: 22mm, y: 24mm), footer: context text(8pt, grey, grid(
  columns: (1fr, auto), gutter: 1em, report.footer, [Page #counter(page).display("1 of 1", both: true)],
)))
#show heading.where(level: 1): set block(above: 2em, below: 0.9em)
#show heading.where(level: 2): set block(above: 1.4em, below: 0.7em)
#set table(stroke: (x: none, y: 0.4pt + luma(200)), inset: (x: 5pt, y: 4pt))
#show table: set text(9pt)
#show figure: set block(above: 1.6em, below: 1.6em)
#show figure.caption: set text(9pt)
#show figure.caption: set align(left)

#block(text(19pt, weight: "bold", report.title))

#for (place, each) in report.blocks.enumerate() {
  if each.form == "heading" {
    heading(level: each.level, each.text)
  } else if each.form == "paragraph" {
    let next = report.blocks.at(place + 1, default: (form: none))
    block(sticky: next.form == "table", par(each.text))
  } else if each.form == "notice" {
    block(width: 100%, inset: 9pt, stroke: 0.8pt, [#strong(each.title) \ #each.text])
  } else if each.form == "facts" {
    table(columns: (27%, 73%), ..each.rows.map(((name, value)) => (text(grey, name), value)).flatten())
  } else if each.form == "table" {
    // A short table stays on one page, so that no figure is read without the others.
    let short = each.rows.len() <= 15 and each.rows.flatten().map(str.len).sum(default: 0) < 1500
    block(breakable: not short, table(columns: each.head.len(), table.header(..each.head.map(strong)), ..each.rows.flatten()))
  } else {
    figure(kind: image, caption: [#strong(each.title). #each.caption], layout(room => {
      let size = measure(image(each.path))
      let scale = calc.min(1, room.width / size.width, 115mm / size.height)
      block(width: size.width * scale, {
        image(each.path, width: 100%)
        if each.panels != () {
          let widths = each.panels.map(panel => panel.first() * 1fr)
          grid(columns: widths, align: left, inset: (right: 4pt), ..each.panels.map(panel => text(8pt, panel.last())))
        }
      })
    }))
  }
}
