const byId = (id) => document.getElementById(id);

byId('theme').addEventListener('click', () => {
  const { dataset } = document.documentElement;
  const dark = dataset.theme ? dataset.theme === 'dark' : matchMedia('(prefers-color-scheme: dark)').matches;
  dataset.theme = dark ? 'light' : 'dark';
});

for (const button of document.querySelectorAll('.unfold')) {
  button.addEventListener('click', () => {
    const table = button.previousElementSibling;
    for (const row of table.querySelectorAll('tr[hidden]')) row.hidden = false;
    table.focus();
    button.remove();
  });
}

function enableLists(table) {
  const fold = (text) => text.normalize('NFKC').toLowerCase();
  const page = Number(table.dataset.page);
  const lists = [...table.tBodies].map((body) => ({ body, text: undefined }));
  let limit = page;

  function show() {
    const words = fold(byId('filter').value).split(/\s+/).filter(Boolean);
    const state = byId('state').value;
    let matches = 0;
    for (const list of lists) {
      if (words.length > 0) list.text ??= fold(list.body.textContent);
      const matching = (!state || list.body.dataset.state === state) && words.every((word) => list.text.includes(word));
      list.body.hidden = !matching || ++matches > limit;
    }
    byId('matches').value = `${matches.toLocaleString('en')} ${matches === 1 ? 'list' : 'lists'}`;
    byId('more').hidden = matches <= limit;
  }

  for (const control of [byId('filter'), byId('state')]) {
    control.addEventListener('input', () => {
      limit = page;
      show();
    });
  }
  byId('more').addEventListener('click', () => {
    limit += 10 * page;
    show();
  });
  table.addEventListener('click', ({ target }) => {
    const button = target.closest('tr')?.querySelector('button');
    if (!button) return;
    const tasks = button.closest('tr').nextElementSibling;
    tasks.hidden = !tasks.hidden;
    button.setAttribute('aria-expanded', String(!tasks.hidden));
  });
  document.addEventListener('keydown', (event) => {
    if (event.key !== '/' || event.target === byId('filter')) return;
    event.preventDefault();
    byId('filter').focus();
  });
}

if (byId('lists')) enableLists(byId('lists'));
