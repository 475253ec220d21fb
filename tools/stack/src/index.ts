export * from './identity-provider/launch';
export * from './paths';
export * from './ports';
export * from './processes/supervisor';
export * from './services/launch';
export * from './services/settings';
export * from './stores/drop-namespace';
export * from './stores/store';
