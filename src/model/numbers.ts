/** A whole number with commas. `toLocaleString` would cost more than a short command's whole run. */
export const number = (value: number): string => String(value).replace(/\B(?=(\d{3})+$)/g, ',');

export const count = (amount: number, one: string, many = `${one}s`): string =>
  `${number(amount)} ${amount === 1 ? one : many}`;

/** The first few, and how many more there are. */
export const someOf = (names: readonly string[], separator = ', '): string =>
  names.slice(0, 3).join(separator) + (names.length > 3 ? ` and ${number(names.length - 3)} more` : '');
