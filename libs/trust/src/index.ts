export * from './anchor-checker';
export * from './read-statement';
export * from './write-statement';
