// Every string comes from report.json and is shown as it is: Typst never reads a string as markup.
#let report = json("report.json")
#let grey = luma(90)
#let alarm = rgb("#9c1c12")

#set document(title: report.title, date: datetime.today())
#set text(font: "Libertinus Serif", size: 10pt, hyphenate: false, ligatures: false)
#set par(leading: 0.52em, spacing: 0.85em)
#set page(
  paper: "a4",
  margin: (x: 20mm, top: 22mm, bottom: 22mm),
  header: text(9pt, grid(
    columns: (1fr, auto), gutter: 1em,
    context if counter(page).get().first() > 1 { text(grey, report.laboratory) }, strong(report.mark),
  )),
  footer: context text(8pt, grey, grid(
    columns: (1fr, auto), gutter: 1em, report.footer, [Page #counter(page).display("1 of 1", both: true)],
  )),
)
#show heading.where(level: 1): set text(13pt)
#show heading.where(level: 1): set block(above: 1.3em, below: 0.7em)
#show heading.where(level: 2): set text(11pt)
#show heading.where(level: 2): set block(above: 1.5em, below: 0.7em)
#set table(stroke: (x: none, y: 0.4pt + luma(200)), inset: (x: 4pt, y: 3.5pt))
#show table: set text(9pt)
#show figure: set block(above: 1.2em, below: 1.2em)
#show figure.caption: set text(8.5pt)
#show figure.caption: set align(left)
// A long file name may break anywhere. A SHA-256 is left whole, to be copied.
#show regex("\S{65,}"): word => word.text.clusters().join(sym.zws)

#if report.laboratory != "" or report.logo {
  block(width: 100%, stroke: (bottom: 0.6pt), inset: (bottom: 7pt), grid(
    columns: (1fr, auto), gutter: 1em, align: horizon,
    [#text(13pt, strong(report.laboratory)) #for line in report.lines [\ #text(9pt, line)]],
    if report.logo { layout(_ => {
      let size = measure(image("logo.png"))
      image("logo.png", width: calc.min(45mm, 16mm * (size.width / size.height)))
    }) },
  ))
}
#block(text(17pt, weight: "bold", report.title))

#let cells(each) = {
  // Typst gives a long cell's column all the room, and crushes the others.
  let wraps(cell) = cell.len() > 64 or (cell.len() > 36 and cell.contains(" "))
  let columns = each.head.enumerate().map(((column, name)) => {
    if name == each.wide { 2fr } else if each.wide != "" and each.rows.any(row => wraps(row.at(column))) { 1fr } else { auto }
  })
  let rows = each.rows.enumerate().map(((place, row)) => {
    if place in each.marked { row.map(cell => text(alarm, strong(cell))) } else { row }
  })
  table(columns: columns, table.header(..each.head.map(strong)), ..rows.flatten())
}

#let picture(each) = figure(kind: image, caption: [#strong(each.title). #each.caption], layout(room => {
  let size = measure(image(each.path))
  // A tall chart may take more of the page than a photograph, so that its lettering stays legible.
  let wanted = calc.max(80mm / size.height, if each.path.ends-with(".svg") { 0.68 } else { 0 })
  let scale = calc.min(0.8, wanted, room.width / size.width, 205mm / size.height)
  block(width: size.width * scale, {
    image(each.path, width: 100%)
    if each.panels != () {
      let widths = each.panels.map(panel => panel.first() * 1fr)
      grid(columns: widths, align: left, inset: (right: 4pt), ..each.panels.map(panel => text(8pt, panel.last())))
    }
  })
}))

#for (place, each) in report.blocks.enumerate() {
  if each.form == "heading" {
    heading(level: each.level, each.text)
  } else if each.form == "page break" {
    pagebreak(weak: true)
  } else if each.form == "paragraph" {
    let next = report.blocks.at(place + 1, default: (form: none))
    block(sticky: next.form in ("table", "notice") and each.text.len() < 600, par(if each.small { text(8.5pt, each.text) } else { each.text }))
  } else if each.form == "bullets" {
    list(..each.texts)
  } else if each.form == "notice" {
    let ink = if each.alarm { alarm } else { black }
    block(width: 100%, inset: 7pt, stroke: (left: 2.5pt + ink, rest: 0.4pt + ink), breakable: each.text.len() > 1500)[
      #text(ink, strong(each.title)) \ #each.text
    ]
  } else if each.form == "facts" {
    let columns = if each.across == 1 { (22%, 78%) } else { (auto, 1fr) * each.across }
    table(columns: columns, ..each.rows.map(((name, value)) => (text(grey, name), value)).flatten())
  } else if each.form == "table" {
    // A short table stays on one page, so that no figure is read without the others.
    let short = each.rows.len() <= 15 and each.rows.flatten().map(str.len).sum(default: 0) < 1500
    block(breakable: not short, cells(each))
  } else {
    picture(each)
  }
}
#align(center, text(9pt, grey)[End of report])
