export * from './business-system/ecosystem';
export * from './evaluation';
export * from './images';
export * from './ingress';
export * from './namespace';
export * from './run';
