// The page's modules are joined into one script, so no two may have a top-level name in common.

export type Child = Node | string | false | null | undefined;

/** An element. Strings become text, never markup. `tag` may end in classes: `p.note`. */
export function el(tag: string, ...children: Child[]): HTMLElement {
  const [name, ...classes] = tag.split('.');
  const element = document.createElement(name);
  element.classList.add(...classes);
  element.append(...children.filter((child): child is Node | string => Boolean(child)));
  return element;
}

export function set(element: HTMLElement, attributes: Record<string, string>): HTMLElement {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element;
}

export function button(classes: string, label: Child, action: () => void): HTMLElement {
  const element = set(el(`button${classes}`, label), { type: 'button' });
  element.addEventListener('click', action);
  return element;
}

/** A row of buttons, of which one is pressed. It starts by choosing `first`. */
export function choices(label: string, names: string[], choose: (index: number) => void, first = 0): HTMLElement {
  const press = (chosen: number): void => {
    for (const [index, each] of buttons.entries()) each.setAttribute('aria-pressed', String(index === chosen));
    choose(chosen);
  };
  const buttons = names.map((name, index) => button('', name, () => press(index)));
  press(first);
  return set(el('div.choices', ...buttons), { role: 'group', 'aria-label': label });
}

/** Shows one panel at a time on a screen, and all on paper. */
export function tabs(label: string, panels: Record<string, HTMLElement>): HTMLElement {
  const all = Object.entries(panels).map(([name, panel]) => el('div.panel', el('h3.on-paper', name), panel));
  const show = (chosen: number): void => {
    for (const [index, panel] of all.entries()) panel.classList.toggle('behind', index !== chosen);
  };
  return el('div.card.tabs', choices(label, Object.keys(panels), show), ...all);
}

export function card(title: string, ...children: Child[]): HTMLElement {
  return el('div.card', el('h3', title), ...children);
}

export function section(id: string, title: string, lead: Child, ...children: Child[]): HTMLElement {
  return set(el('section', el('h2', title), lead && el('p.lead', lead), ...children), { id });
}

/** Opens over the page. Escape closes it, and the focus goes back to where it was. */
export function openDialog(kind: string, title: string, ...children: Child[]): void {
  const dialog = set(el('dialog'), { 'aria-label': title }) as HTMLDialogElement;
  const close = button('.plain', 'Close', () => dialog.close());
  dialog.append(el('div.sheet', el('header', el('div', el('p.kind', kind), el('h2', title)), close), ...children));
  dialog.addEventListener('click', ({ target }) => target === dialog && dialog.close());
  dialog.addEventListener('close', () => {
    for (const canvas of dialog.querySelectorAll('canvas')) Chart.getChart(canvas)?.destroy();
    dialog.remove();
  });
  document.body.append(dialog);
  dialog.showModal();
}
