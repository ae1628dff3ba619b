// Search and sort the tables of groups. Without this script they are simply whole.
// Only the rows on show stay in the document, so that thousands stay quick.
const AT_FIRST = 10;
const AT_A_TIME = 200;
const inOrder = new Intl.Collator(undefined, { numeric: true }).compare;
const plain = (text) => text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").toLowerCase();
const make = (tag, properties) => Object.assign(document.createElement(tag), properties);

function enliven(table) {
  const body = table.tBodies[0];
  const heads = [...table.tHead.rows[0].cells];
  const names = heads.map((head) => head.textContent);
  const groups = [...body.rows].map((row) => ({ row, name: plain(row.cells[0].textContent) }));
  let most = groups.length > 2.5 * AT_FIRST ? AT_FIRST : groups.length;

  const box = make("input", { type: "search", autocomplete: "off" });
  const label = make("label", { textContent: `Look up any ${names[0]} ` });
  const count = make("span", { role: "status" });
  const more = make("button", { type: "button", textContent: "Show more" });
  const [above, below] = ["search", "shown"].map((className) => make("p", { className }));
  label.append(box);
  above.append(label);
  below.append(count, more);
  table.before(above);
  table.after(below);

  function show(limit = most) {
    const asked = plain(box.value.trim());
    // Whoever asks for 1 wants group 1 before group 10.
    const found = [
      ...groups.filter(({ name }) => name === asked),
      ...groups.filter(({ name }) => name !== asked && name.includes(asked)),
    ];
    const rows = document.createDocumentFragment();
    body.replaceChildren();
    for (const { row } of found.slice(0, limit)) rows.append(row);
    // On a phone, each number stands under its column's name.
    for (const row of rows.children) {
      names.forEach((name, k) => (row.cells[k].dataset.label = name));
    }
    body.append(rows);
    const [shown, all] = [body.rows.length, found.length].map((n) => n.toLocaleString("en"));
    count.textContent = `${shown} of ${all}${asked ? ` that match "${box.value.trim()}"` : ""}. `;
    more.hidden = found.length <= limit;
  }

  function sortBy(head, column) {
    const rising = head.ariaSort !== "ascending";
    for (const group of groups) {
      const text = group.row.cells[column].textContent;
      group.key = column ? parseFloat(text.replaceAll(",", "")) : text;
    }
    const compare = column ? (a, b) => a - b : inOrder;
    groups.sort((a, b) => (rising ? 1 : -1) * compare(a.key, b.key));
    for (const each of heads) each.ariaSort = null;
    head.ariaSort = rising ? "ascending" : "descending";
    show();
  }

  heads.forEach((head, column) => {
    // The rows arrive in order of rank.
    if (column && names[column] === "Rank") head.ariaSort = "ascending";
    const button = make("button", { type: "button", textContent: names[column] });
    button.addEventListener("click", () => sortBy(head, column));
    // Headings that hold buttons are not repeated on each printed page.
    head.replaceChildren(button, make("span", { className: "printed", textContent: names[column] }));
  });
  box.addEventListener("input", () => show());
  more.addEventListener("click", () => show((most += AT_A_TIME)));
  addEventListener("beforeprint", () => show(Infinity));
  addEventListener("afterprint", () => show());
  show();
  table.classList.add("live");
}

document.querySelectorAll("table.searchable").forEach(enliven);
