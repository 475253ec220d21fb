// Writes the declarations of a folder's index.ts into dist/<name>-types.
import ts from 'typescript';

const [folder = '', name = ''] = process.argv.slice(2);
const program = ts.createProgram([`${folder}/index.ts`], {
  declaration: true,
  emitDeclarationOnly: true,
  noCheck: true,
  strict: true,
  module: ts.ModuleKind.Preserve,
  lib: ['lib.es2023.d.ts'],
  types: ['node'],
  rootDir: folder,
  outDir: `dist/${name}-types`,
});
// Projects that resolve as Node does need the extension in a relative import.
const { emitSkipped, diagnostics } = program.emit(undefined, (path, text) =>
  ts.sys.writeFile(path, text.replace(/(from |import\()(['"])(\.[^'"]*)\2/g, "$1'$3.js'")),
);
if (emitSkipped)
  throw new Error(
    diagnostics.map(({ messageText }) => ts.flattenDiagnosticMessageText(messageText, '\n')).join('\n'),
  );
