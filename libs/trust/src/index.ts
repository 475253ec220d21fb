export * from './anchor-checker';
export * from './did-sources';
export * from './read-statement';
export * from './trust-source';
export * from './write-statement';
