'use strict';
// Draws the sections in #data. Text from the data only ever becomes text nodes; plots arrive escaped.

const PAGE_ROWS = 15;
const LOOKS = {' ': 'plain', '!': 'abnormal', '~': 'weak'};
const sections = JSON.parse(document.getElementById('data').textContent);
const collator = new Intl.Collator('en', {numeric: true});

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

const words = name => name.replaceAll('_', ' ');
const placeOf = item => `${item.chrom}:${item.start}-${item.end}`;
const isMissing = cell => cell === 'NA' || cell === '.';
const cellsOf = table => table.rows.map(row => Object.assign(row.slice(1).split('\t'), {look: LOOKS[row[0]]}));
const recordOf = (table, row) => Object.fromEntries(table.header.map((name, i) => [name, row[i]]));

// Only one page of rows is ever in the document, so size costs nothing but the sort.
function tableView(table, plotOf) {
  const all = cellsOf(table);
  const numeric = table.header.map((_, i) => all.every(row => isMissing(row[i]) || !isNaN(row[i])));
  const wordy = table.header.map(name => ['verdict', 'mechanism', 'basis'].includes(name));
  const long = table.header.map((_, i) => all.some(row => row[i].length > 16));
  const classOf = column => numeric[column] ? 'number' : long[column] ? 'long' : '';
  const body = make('tbody'), count = make('span');
  const filter = make('input', {type: 'search', placeholder: 'Filter', oninput: select});
  const back = make('button', {onclick: () => show(first - PAGE_ROWS)}, 'Previous');
  const next = make('button', {onclick: () => show(first + PAGE_ROWS)}, 'Next');
  let sorted = all, shown = all, first = 0;

  function show(from) {
    first = from;
    body.replaceChildren(...shown.slice(first, first + PAGE_ROWS).map(row => {
      const onclick = plotOf(recordOf(table, row));
      return make('tr', onclick ? {onclick, className: `${row.look} plotted`} : {className: row.look},
                  ...row.map((cell, i) => make('td', {className: classOf(i)}, wordy[i] ? words(cell) : cell)));
    }));
    const cut = table.total > all.length ? ` (the results folder has all ${table.total})` : '';
    count.textContent = `${Math.min(first + 1, shown.length)} to ${first + body.rows.length} of ${shown.length}${cut}`;
    back.disabled = first === 0;
    next.disabled = first + PAGE_ROWS >= shown.length;
  }

  function select() {
    const wanted = filter.value.trim().toLowerCase();
    shown = wanted ? sorted.filter(row => row.join(' ').toLowerCase().includes(wanted)) : sorted;
    show(0);
  }

  function sortBy(column) {
    const sign = headings[column].getAttribute('aria-sort') === 'ascending' ? -1 : 1;
    for (const heading of headings) heading.removeAttribute('aria-sort');
    headings[column].setAttribute('aria-sort', sign > 0 ? 'ascending' : 'descending');
    const compare = numeric[column] ? (a, b) => a - b : collator.compare;
    sorted = [...sorted].sort(({[column]: a}, {[column]: b}) => isMissing(a) - isMissing(b) || sign * compare(a, b) || 0);
    select();
  }

  const headings = table.header.map((name, i) => make('th', {className: classOf(i), onclick: () => sortBy(i)}, words(name)));
  show(0);
  return make('div', {id: table.id},
    make('div', {className: 'bar'}, make('h3', {}, table.title), ...(table.total > PAGE_ROWS ? [filter, back, next, count] : [])),
    make('div', {className: 'scroll'}, make('table', {}, make('thead', {}, make('tr', {}, ...headings)), body)));
}

// A plot with a button that saves it as an SVG file.
function figureView(svg, name) {
  const save = () => make('a', {href: URL.createObjectURL(new Blob([svg], {type: 'image/svg+xml'})),
                                download: name.replace(/[^\w.-]+/g, '_') + '.svg'}).click();
  const figure = make('figure', {innerHTML: svg});
  figure.append(make('button', {onclick: save}, 'Save figure'));
  return figure;
}

// Returns the element, and a function that gives a table's row its way to show its locus.
function locusView({loci, all_loci}) {
  const holder = make('div');
  const show = () => holder.replaceChildren(figureView(loci[choice.selectedIndex].svg, loci[choice.selectedIndex].name));
  const choice = make('select', {onchange: show, ariaLabel: 'Locus'}, ...loci.map(locus => make('option', {}, locus.name)));
  const cut = all_loci > loci.length ? ' Some loci are left out, for size.' : '';
  const bar = make('div', {className: 'bar'}, make('h3', {}, 'Single reads'), choice, make('span', {}, 'Or click a row of a table.' + cut));
  const element = make('div', {className: 'locus'}, loci.length > 1 ? bar : '', holder);
  show();
  return [element, row => {
    const index = loci.findIndex(locus => locus.place === placeOf(row));
    return index >= 0 && (() => { choice.selectedIndex = index; show(); element.scrollIntoView({block: 'nearest'}); });
  }];
}

function sectionView(section) {
  const [reads, plotOf] = section.loci.length ? locusView(section) : ['', () => false];
  return make('section', {}, make('h2', {}, section.title), make('p', {}, section.lead),
    make('div', {className: 'figures'}, ...section.figures.map(([label, value]) => make('div', {}, make('b', {}, value), label))),
    reads, make('div', {className: 'plots'}, ...section.plots.map(svg => figureView(svg, section.title))),
    ...section.tables.filter(table => table.total > 0).map(table => tableView(table, plotOf)));
}

document.querySelector('main').append(...sections.map(sectionView));
