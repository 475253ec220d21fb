// The bundler gives these as text: a style sheet as it is, and a page's script bundled for browsers.
declare module '*.css' {
  const text: string;
  export default text;
}

declare module 'script:*' {
  const text: string;
  export default text;
}
