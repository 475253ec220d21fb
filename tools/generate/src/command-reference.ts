import { createDidtoolbox, createSvcTrust } from '@svc-trust/cli';
import type { Command } from 'commander';
import { escapeCell, GENERATED, table } from './markdown';

const sentence = (text: string): string => escapeCell(text.charAt(0).toUpperCase() + text.slice(1));

function sectionsOf(command: Command, words: string[]): string[] {
  const path = [...words, command.name()];
  if (command.commands.length > 0) return command.commands.flatMap((child) => sectionsOf(child, path));
  const help = command.createHelp();
  const rows = [
    ...help.visibleArguments(command).map((one) => [help.argumentTerm(one), help.argumentDescription(one)]),
    ...command.options.map((one) => [help.optionTerm(one), help.optionDescription(one)]),
  ].map(([term = '', meaning = '']) => [`\`${term.replaceAll('|', '\\|')}\``, sentence(meaning)]);
  return [
    `## ${path.join(' ')}`,
    `\`${help.commandUsage(command)}\`: ${escapeCell(command.description())}.`,
    ...(rows.length > 0 ? [table(['Argument or option', 'Meaning'], rows)] : []),
  ];
}

export function commandReference(): string {
  return [
    '# Commands and options',
    `${GENERATED} from the commands themselves. Their \`--help\` adds examples.\n[The command line](cli.md) says how to install them, and explains the doctor and \`inspect\`.`,
    ...[createSvcTrust(), createDidtoolbox()].flatMap((program) => sectionsOf(program, [])),
  ].join('\n\n');
}
