// What only the explorer does: it asks its server for what the page does not hold.
import type { PageSetup } from '../explore/types.js';
import type { Period } from '../types.js';
import { button, el, set } from './dom.js';
import { announceRoute, follow, followKeys, go, routed } from './route.js';

const RETRY_MS = 1000;
const BUSY = 503;
const CHANGED = 'The database has changed since this page was opened. Reload the page to bring all of it up to date.';

export type Question = Record<string, string | number | null | undefined>;

export const SETUP: PageSetup = JSON.parse(document.getElementById('setup')?.textContent ?? '');

let unanswered = 0;

/** Says what the page is waiting for. The page has one, and so has an open dialog. */
export function progressLine(): HTMLElement {
  return set(el('p.progress'), { role: 'status' });
}

function showProgress(text: string): void {
  for (const line of document.querySelectorAll('.progress')) line.textContent = text;
}

let firstState: string | null = null;
let hasChanged = false;

/** What is drawn already is not drawn again, so the page must say that it no longer agrees with newer answers. */
function noticeChange(state: string | null): void {
  firstState ??= state;
  hasChanged ||= state !== null && state !== firstState;
}

/** Asks about the days in the address. While a load holds the database, it shows that load's progress and asks again. */
export async function request(path: string, question: Question = {}): Promise<Response> {
  const given = Object.entries({ from: routed('from'), to: routed('to'), ...question });
  const query = new URLSearchParams(given.flatMap(([key, value]) => (value == null ? [] : [[key, String(value)]])));
  if (unanswered++ === 0) showProgress('Reading the database…');
  try {
    for (;;) {
      const response = await fetch(`${path}?${query}`).catch(() => {
        throw new Error('The explorer has stopped. Run "moss-etl explore" again, and use the address that it prints.');
      });
      noticeChange(response.headers.get('X-Database-State'));
      if (response.ok) return response;
      const message = await response.text();
      if (response.status !== BUSY) throw new Error(message);
      showProgress(`${message} This page carries on by itself.`);
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
  } finally {
    if (--unanswered === 0) showProgress(hasChanged ? CHANGED : '');
  }
}

export async function ask<Answer>(path: string, question?: Question): Promise<Answer> {
  return (await request(path, question)).json();
}

export function failure(error: unknown): HTMLElement {
  return set(el('p.warn', error instanceof Error ? error.message : String(error)), { role: 'alert' });
}

/** Fills `frame` with what `build` makes of the server's answer, and again whenever the address names other days. */
export function showAnswer<Answer>(
  frame: HTMLElement,
  answer: () => Promise<Answer>,
  build: (answer: Answer) => HTMLElement[],
): HTMLElement {
  let latest = 0;
  return followKeys(frame, ['from', 'to'], async () => {
    const turn = ++latest;
    frame.setAttribute('aria-busy', 'true');
    const content = await answer().then(
      (answered) => () => build(answered),
      (error) => () => [failure(error)],
    );
    if (turn !== latest) return;
    for (const canvas of frame.querySelectorAll('canvas')) Chart.getChart(canvas)?.destroy();
    frame.replaceChildren(...content());
    frame.removeAttribute('aria-busy');
  });
}

let daysHeld: Period | undefined;

/** Where the address names no day, a form shows that of the logs. An empty field would start its calendar on today. */
export function suggestDays(period: Period): void {
  daysHeld = {
    from: routed('from') ? (daysHeld?.from ?? '') : period.from,
    to: routed('to') ? (daysHeld?.to ?? '') : period.to,
  };
  announceRoute();
}

export function daysForm(): HTMLElement {
  const [from, to] = ['from', 'to'].map((name) => set(el('input'), { type: 'date', name }) as HTMLInputElement);
  const everything = button('.link', 'All days', () => go({ from: null, to: null }));
  const form = el(
    'form.days',
    el('label', 'From', from),
    el('label', 'To', to),
    el('button.plain', 'Show'),
    everything,
  );
  form.addEventListener('submit', (event) => {
    event.preventDefault();
    go({ from: from.value || null, to: to.value || null });
  });
  let filled = '';
  return follow(set(form, { 'aria-label': 'Days' }), () => {
    const days = [routed('from') ?? daysHeld?.from ?? '', routed('to') ?? daysHeld?.to ?? ''];
    // A day that is being typed outlasts other changes of the address.
    if (days.join() !== filled) [from.value, to.value] = days;
    filled = days.join();
  });
}
