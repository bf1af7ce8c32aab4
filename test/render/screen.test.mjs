import { expect, test } from 'vitest';
import { html } from '../../src/render/html/markup.ts';
import { jsonPieces, toJson } from '../../src/render/json.ts';
import { render, renderPieces, styled } from '../../src/render/screen.ts';
import { table } from '../../src/render/table.ts';

const screen = (width, color = false) => ({ width, color, home: '/home/user', now: 0, program: 'taskkeeper' });
const HOSTILE = 'a\x1b[2Jb\x07c\x9bd\u202ee\r\nf';

test('control characters reach a terminal in no form of output', () => {
  const lines = [HOSTILE, [HOSTILE], [styled('red', HOSTILE)]];
  const shown = 'a\uFFFD[2Jb\uFFFDc\uFFFDd\uFFFDe  f';
  expect(render(screen(80, true), lines)).toBe(`${shown}\n${shown}\n\x1b[31m${shown}\x1b[39m\n`);
  expect(toJson(HOSTILE)).toMatch(/^[ -~]+$/);
  expect(JSON.parse(toJson(HOSTILE))).toBe(HOSTILE);
});

test('columns line up by display width, and are cut to fit', () => {
  const rows = [
    ['迁移数据库', 'x'],
    ['café', 'y'],
    ['😀', 'z'],
  ];
  const draw = (width) => render(screen(width), table(screen(width), [{ shrinkTo: 4 }, {}], rows));
  expect(draw(80)).toBe('迁移数据库  x\ncafé        y\n😀          z\n');
  expect(draw(9)).toBe('迁移…   x\ncafé    y\n😀      z\n');
});

test('prose wraps at the width, and keeps its indent', () => {
  expect(render(screen(12), ['  one two three four'])).toBe('  one two\n  three four\n');
});

test('a value in a page is text', () => {
  expect(html`<p title="${'"'}">${['<b>&', html`<br>`]}</p>`.text).toBe('<p title="&#34;">&#60;b&#62;&#38;<br></p>');
});

test.each([0, 1, 100, 201])('a document with arrays of %i items is the same in pieces', (length) => {
  const items = Array.from({ length }, (_, index) => ({ index, within: [{ text: 'a\nb' }] }));
  const document = { unset: undefined, first: items, text: HOSTILE, nothing: null, last: items };
  for (const indent of [0, 2]) expect([...jsonPieces(document, indent)].join('')).toBe(`${toJson(document, indent)}\n`);
});

test('a long table comes in pieces, with every row in order and the columns as wide as the last row needs', () => {
  const rows = Array.from({ length: 1001 }, (_, index) => [`${index}`, 'task']);
  const pieces = [...renderPieces(screen(80), table(screen(80), [{}, {}], rows))];
  expect(pieces.length).toBeGreaterThan(1);
  expect(pieces.join('')).toBe(rows.map(([id]) => `${id.padEnd(4)}  task\n`).join(''));
});
