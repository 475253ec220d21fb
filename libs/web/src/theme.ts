export { default as STYLES } from './theme.css';

export const ICON =
  '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 32 32"><path fill="#17406b" d="M16 2 4 6v10c0 7 5 12 12 14 7-2 12-7 12-14V6z"/>' +
  '<path fill="none" stroke="#fff" stroke-width="3" d="m10 16 4 4 8-9"/></svg>';
