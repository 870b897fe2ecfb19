'use strict';
// Draws the tabs in #data. Text from the data only ever becomes text nodes; plots arrive escaped.

const PAGE_ROWS = 12;
const HAPLOTYPE_COLOURS = ['#009e73', '#e69f00', '#8a94a0'];
const tabs = JSON.parse(document.getElementById('data').textContent);
const collator = new Intl.Collator('en', {numeric: true});

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

const words = name => name.replaceAll('_', ' ');
const placeOf = item => `${item.chrom}:${item.start}-${item.end}`;
const isMissing = cell => cell === 'NA' || cell === '.';
const cellsOf = table => table.cells ??= table.rows.map(row => row.split('\t'));
const recordOf = (table, row) => Object.fromEntries(table.heading.map((name, i) => [name, row[i]]));

// Only one page of rows is ever in the document, so size costs nothing but the sort.
function tableView(table, plotOf) {
  const all = cellsOf(table);
  const numeric = table.heading.map((_, i) => all.every(row => isMissing(row[i]) || !isNaN(row[i])));
  const classOf = column => numeric[column] ? 'number' : '';
  const body = make('tbody'), count = make('span');
  const filter = make('input', {type: 'search', placeholder: 'Filter', oninput: select});
  const back = make('button', {onclick: () => show(first - PAGE_ROWS)}, 'Previous');
  const next = make('button', {onclick: () => show(first + PAGE_ROWS)}, 'Next');
  let sorted = all, shown = all, first = 0;

  function show(from) {
    first = from;
    body.replaceChildren(...shown.slice(first, first + PAGE_ROWS).map(row => {
      const onclick = plotOf(recordOf(table, row));
      return make('tr', onclick ? {onclick, className: 'plotted'} : {},
                  ...row.map((cell, i) => make('td', {className: classOf(i), title: cell}, cell)));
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

  const headings = table.heading.map((name, i) => make('th', {className: classOf(i), onclick: () => sortBy(i)}, words(name)));
  show(0);
  return make('div', {id: table.id},
    make('div', {className: 'bar'}, make('h3', {}, table.title), ...(table.total > PAGE_ROWS ? [filter, back, next, count] : [])),
    make('div', {className: 'scroll'}, make('table', {}, make('thead', {}, make('tr', {}, ...headings)), body)));
}

function haplotypeNames(tab, locus) {
  const table = tab.sections.flatMap(section => section.tables).find(({id}) => id === 'origin');
  const bare = contig => contig.replace(/^chr/i, '');
  const set = table && cellsOf(table).map(row => recordOf(table, row))
    .find(row => row.phase_set === locus.phase_set && bare(row.chrom) === bare(locus.chrom));
  return [...[1, 2].map(n => `Haplotype ${n}` + (set && set.hp1 !== '.' ? `, ${set['hp' + n]}` : '')), 'Not in the set'];
}

// Frequencies above, and below them a line of dots for each read.
function drawLocus(canvas, locus, names) {
  const width = 1312, left = 170, top = 12, levelsHeight = 80, rowHeight = 6, gap = 14;
  const heightOf = group => Math.max(group.rows.length * rowHeight, 30) + gap;
  const groups = locus.groups.filter((group, i) => i < 2 || group.reads > 0);
  const height = groups.reduce((sum, group) => sum + heightOf(group), top + levelsHeight + gap + 22);
  Object.assign(canvas, {width: 2 * width, height: 2 * height});
  const pen = canvas.getContext('2d');
  const x = position => left + (width - left - 8) * (position - locus.from) / (locus.to - locus.from);
  const columns = locus.offsets.map(offset => x(locus.from + offset));
  const valuesOf = digits => [...digits].flatMap((digit, i) => digit === '.' ? [] : [[columns[i], parseInt(digit, 36)]]);
  const write = (text, textX, textY, align, colour = '#46525e') => {
    Object.assign(pen, {fillStyle: colour, textAlign: align, font: '12px system-ui, sans-serif'});
    pen.fillText(text, textX, textY);
  };
  const box = (colour, ...place) => { pen.fillStyle = colour; pen.fillRect(...place); };
  pen.scale(2, 2);
  box('#f1f5f9', x(locus.start), 0, x(locus.end) - x(locus.start), height - 22);
  for (const level of [0, 0.5, 1]) {
    box('#d5dce4', left, top + levelsHeight * (1 - level), width - left - 8, 1);
    write(`${100 * level}%`, left - 6, top + levelsHeight * (1 - level) + 4, 'right');
  }
  write('Methylated', 0, top + levelsHeight / 2 + 4, 'left');
  write(locus.from, left, height - 6, 'left');
  write(locus.to, width - 8, height - 6, 'right');
  write(locus.chrom, (left + width) / 2, height - 6, 'center');

  let y = top + levelsHeight + gap + 4;
  groups.forEach((group, g) => {
    const levels = g < 2 || groups[0].reads + groups[1].reads === 0 ? valuesOf(group.levels) : [];
    pen.beginPath();
    levels.forEach(([levelX], i) => {
      const near = levels.slice(Math.max(i - 2, 0), i + 3);
      pen.lineTo(levelX, top + levelsHeight * (1 - near.reduce((sum, [, level]) => sum + level, 0) / near.length / 35));
    });
    Object.assign(pen, {strokeStyle: HAPLOTYPE_COLOURS[g], lineWidth: 2, lineJoin: 'round'}).stroke();
    write(names[g], 0, y + 10, 'left', HAPLOTYPE_COLOURS[g]);
    write(`${group.rows.length < group.reads ? group.rows.length + ' of ' : ''}${group.reads} reads`, 0, y + 26, 'left');
    group.rows.map(valuesOf).forEach((calls, row) => {
      const rowY = y + row * rowHeight;
      if (calls.length) box('#c5ced8', calls[0][0], rowY + 2, calls.at(-1)[0] - calls[0][0], 1);
      for (const [callX, value] of calls) {
        box(`hsl(${value >= 5 ? 2 : 213} 72% ${88 - 9.5 * Math.abs(value - 4.5)}%)`, callX - 1.75, rowY, 3.5, 5);
      }
    });
    y += heightOf(group);
  });
}

// Returns the element, and a function that gives a table's row its way to show its locus.
function locusView(tab, loci) {
  const canvas = make('canvas', {role: 'img'});
  const show = () => {
    const locus = loci[choice.selectedIndex];
    canvas.ariaLabel = `Single reads at ${placeOf(locus)}`;
    drawLocus(canvas, locus, haplotypeNames(tab, locus));
  };
  const choice = make('select', {onchange: show}, ...loci.map(locus => make('option', {}, `${locus.name} ${placeOf(locus)}`)));
  const cut = tab.all_loci > tab.loci.length ? ' The weaker loci are left out, for size.' : '';
  const element = make('div', {className: 'locus'},
    make('div', {className: 'bar'}, make('h3', {}, 'Single reads'), choice,
         make('span', {}, 'Red is methylated, blue unmethylated, and pale uncertain.' + cut)),
    canvas);
  show();
  return [element, row => {
    const index = loci.findIndex(locus => placeOf(locus) === placeOf(row));
    return index >= 0 && (() => { choice.selectedIndex = index; show(); element.scrollIntoView({block: 'nearest'}); });
  }];
}

function sectionView(tab, section) {
  const loci = tab.loci.filter(locus => section.tables.some(({id}) => id === locus.table));
  const [reads, plotOf] = loci.length ? locusView(tab, loci) : ['', () => false];
  return make('section', {}, make('h2', {}, section.title), make('p', {}, section.lead),
    make('div', {className: 'figures'}, ...section.figures.map(([label, value]) => make('div', {}, make('b', {}, value), words(label)))),
    make('div', {className: 'plots', innerHTML: section.plots.join('')}), reads,
    ...section.tables.filter(table => table.total > 0).map(table => tableView(table, plotOf)));
}

const tabChoice = make('select', {onchange: showTab, ariaLabel: 'Sample'}, ...tabs.map(tab => make('option', {}, tab.name)));
function showTab() {
  const tab = tabs[tabChoice.selectedIndex];
  document.querySelector('main').replaceChildren(...(tab.notes ?? []).map(note => make('p', {className: 'note'}, note)),
                                                 ...tab.sections.map(section => sectionView(tab, section)));
}
document.querySelector('nav').append(tabs.length > 1 ? tabChoice : tabs[0].name);
showTab();
