/** A file's text, which the build puts in the bundle. */
declare module '*?raw' {
  const text: string;
  export default text;
}
