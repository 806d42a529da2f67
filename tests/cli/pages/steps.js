// Appended to a copy of index.html: uses the page as a TA would, and writes down what it shows.
{
  const all = (selector) => [...document.querySelectorAll(selector)];
  const shown = () => all("#grid tbody tr").filter((row) => row.checkVisibility()).map((row) => row.cells[0].textContent);
  const sortByScore = () => all("#columns button").at(-1).click();
  const type = (words) => {
    const box = document.querySelector("input");
    box.value = words;
    box.dispatchEvent(new Event("input"));
  };
  const seen = {};
  sortByScore();
  seen.ascending = shown();
  sortByScore();
  seen.descending = shown();
  type("UNREAD");
  seen.found = shown();
  type("re");
  seen.crashed = shown();
  type("");
  all("#grid tbody tr").find((row) => row.dataset.student === "b03").cells[2].click();
  const opened = document.querySelector("dialog[open]");
  seen.dialog = opened.textContent;
  seen.planted = all("img, marquee").length;
  opened.querySelector("button").click();
  seen.closed = !opened.open;
  document.body.textContent = `SEEN ${encodeURIComponent(JSON.stringify(seen))} `;
}
