// The address holds all that is open, chosen, searched for and sorted by, after its `#`. Controls only change the
// address, and then follow it. So Back, reload and links need no code of their own.
import type { SubjectKind } from '../explore/types.js';

/** Null takes a key out of the address. */
export type RouteChanges = Record<string, string | null>;

/** Starts the keys of what is in the open dialog. They go when it closes. */
export const IN_DIALOG = 'in.';

const currentRoute = (): URLSearchParams => new URLSearchParams(location.hash.slice(1));

export function routed(key: string): string | null {
  return currentRoute().get(key);
}

function hashWith(changes: RouteChanges): string {
  const route = currentRoute();
  if ('open' in changes) for (const key of [...route.keys()]) if (key.startsWith(IN_DIALOG)) route.delete(key);
  for (const [key, value] of Object.entries(changes)) {
    if (value === null) route.delete(key);
    else route.set(key, value);
  }
  return `#${route}`;
}

/** Calls `update` now, and after each change of the address while the element is on the page. */
export function follow(element: HTMLElement, update: () => void): HTMLElement {
  element.dataset.follows = '';
  element.addEventListener('route', update);
  update();
  return element;
}

/** The same, but only when one of these keys has changed. */
export function followKeys(element: HTMLElement, keys: string[], update: () => void): HTMLElement {
  let seen: string | undefined;
  return follow(element, () => {
    const values = JSON.stringify(keys.map(routed));
    if (values === seen) return;
    seen = values;
    update();
  });
}

export function announceRoute(): void {
  for (const element of document.querySelectorAll('[data-follows]')) element.dispatchEvent(new Event('route'));
}

/** `replace` is for what Back should not step through, such as each letter of a search. */
export function go(changes: RouteChanges, how: 'push' | 'replace' = 'push'): void {
  const hash = hashWith(changes);
  if (hash !== (location.hash || '#')) history[`${how}State`](null, '', hash);
  announceRoute();
}

/** The change that brings a reload or a link to the section of this control. */
export function sectionOf(control: HTMLElement): RouteChanges {
  const id = control.closest('section')?.id;
  return id ? { at: id } : {};
}

export function showRoutedSection(): void {
  const target = document.getElementById(routed('at') ?? '');
  target?.scrollIntoView();
  target?.focus({ preventScroll: true });
}

/** A link within the page. The page never leads to another address. */
export function link(changes: RouteChanges, ...content: (Node | string)[]): HTMLElement {
  const anchor = document.createElement('a');
  anchor.append(...content);
  anchor.addEventListener('click', (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    go({ ...sectionOf(anchor), ...changes });
    if (changes.at) showRoutedSection();
  });
  return follow(anchor, () => anchor.setAttribute('href', hashWith(changes)));
}

export function linkToOpen(open: SubjectKind | 'run', name: string, content: Node | string): HTMLElement {
  return link({ open, name }, content);
}
