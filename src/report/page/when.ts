import type { Figures, Period } from '../types.js';
import { drawSeries, heatMap } from './charts.js';
import { card, choices, disclosure, el, section, set } from './dom.js';
import { MEASURES } from './lists.js';
import { type Column, downloadLine, table } from './table.js';
import { addDays, change, counted, date, dates, daysIn, WEEKDAYS, weekdayOf } from './words.js';

type DayRow = Figures['days'][number];

/** `prefix` starts its keys in the address. */
export function byDay(figures: Figures, period: Period, prefix = ''): HTMLElement {
  const known = new Map(figures.days.map((row) => [row.day, row]));
  const rows = Array.from({ length: daysIn(period) }, (_, index) => known.get(addDays(period.from, index)));
  const [title, frame] = [el('h3'), el(prefix ? 'div.chart.low' : 'div.chart')];
  const draw = (index: number): void => {
    const { title: label, key, format } = MEASURES[index];
    title.textContent = `${label} by day`;
    const values = rows.map((row) => row?.[key] ?? 0);
    // Deferred until the frame is on the page, since the chart needs its size.
    queueMicrotask(() =>
      drawSeries(frame, { label, from: period.from, step: 1, values, format, missingDays: figures.missingDays }),
    );
  };
  const columns: Column<DayRow>[] = [
    {
      title: 'Day',
      value: (row) => row.day,
      show: (row) => `${row.day}, ${weekdayOf(row.day)}`,
      words: (row) => weekdayOf(row.day),
      style: ['name'],
    },
    ...MEASURES.map(({ title, key, format, unit }) => ({
      title,
      unit,
      value: (row: DayRow) => row[key],
      show: (row: DayRow) => format(row[key]),
    })),
    { title: 'Automated hits', value: (row) => row.automatedHits, style: ['minor'] },
  ];
  const newestFirst = { total: figures.days.length, rows: [...figures.days].reverse() };
  const list = table(newestFirst, { of: 'days', columns, key: `${prefix}days` });
  const titles = MEASURES.map((measure) => measure.title);
  return el(
    'div.card',
    el('div.heading', title, choices('Figure to draw', titles, draw, { key: `${prefix}figure` })),
    frame,
    disclosure('As a table', `${prefix}table`, list),
  );
}

/** Empty when every day is compared. */
export function leftOutNote({ comparison, comparisonLeftOut: leftOut }: Figures): string {
  if (!leftOut) return '';
  const { today, missingDays, days, of } = leftOut;
  const which = [today && 'today', missingDays > 0 && `${counted(missingDays, 'day')} with a missing log`]
    .filter(Boolean)
    .join(' and ');
  const rest = `${of - days} of ${counted(of, 'day')}`;
  return comparison
    ? `The comparison leaves out ${which}, with the matching days of the other period, and so covers ${rest}.`
    : `There is no comparison with the period before: without ${which}, only ${rest} could be compared.`;
}

function periods(figures: Figures): HTMLElement {
  const { comparison } = figures;
  const title = 'Against the period before';
  if (!comparison)
    return card(title, el('p.empty', leftOutNote(figures) || 'There are no earlier hits to compare with.'));
  const { current, before, days } = comparison;
  const head = ['', 'Before', days === 1 ? 'Last day' : `Last ${days} days`, 'Change'].map((text) =>
    el(text ? 'th' : 'td', text),
  );
  const rows = MEASURES.map(({ title, key, format }) =>
    el(
      'tr',
      set(el('th.text', title), { scope: 'row' }),
      ...[format(before[key]), format(current[key]), change(current[key], before[key])].map((text) => el('td', text)),
    ),
  );
  return card(
    title,
    el('div.scroller', el('table', el('thead', el('tr', ...head)), el('tbody', ...rows))),
    el('p.note', `${dates(current)}, against ${dates(before)}. ${leftOutNote(figures)}`.trim()),
    downloadLine('the comparison', [
      ['Figure', dates(before), dates(current)],
      ...MEASURES.map(({ title, key }) => [title, before[key], current[key]]),
    ]),
  );
}

export function whenSection(figures: Figures, period: Period): HTMLElement {
  const busiest = figures.days.reduce((most, row) => (row.pageViews > most.pageViews ? row : most));
  const cells = figures.hours.flat();
  const peak = cells.indexOf(Math.max(...cells));
  const lead =
    `The busiest day was ${weekdayOf(busiest.day)} ${date(busiest.day)}, with ${counted(busiest.pageViews, 'page view')}. ` +
    `The busiest hour of the week starts on ${WEEKDAYS[Math.floor(peak / 24)]} at ${peak % 24}:00.`;
  const heat = card(
    'Hits by weekday and hour',
    heatMap(figures.hours),
    el('p.note', 'A stronger blue is busier. Times are as logged.'),
    downloadLine('hits by weekday and hour', [
      ['Weekday', ...figures.hours[0].keys()],
      ...figures.hours.map((hits, index) => [WEEKDAYS[index], ...hits]),
    ]),
  );
  return section(
    'when',
    'How much, and when?',
    figures.usage.humanHits > 0 && figures.days.length > 1 && lead,
    byDay(figures, period),
    el('div.pair', heat, periods(figures)),
  );
}
