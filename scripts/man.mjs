// The man page, from the commands' own help.

/** Keeps roff from reading text as a request or an escape. */
const text = (words) =>
  words
    .replaceAll('\\', '\\e')
    .replaceAll('-', '\\-')
    .replace(/^(?=[.'])/gm, '\\&');
const item = (term, description) => ['.TP', `\\fB${text(term)}\\fR`, text(description)];

/** What a command prints after its generated help. */
function examplesOf(command) {
  let printed = '';
  command.configureHelp({ formatHelp: () => '' }).configureOutput({ writeOut: (more) => (printed += more) });
  command.outputHelp();
  return printed.trim() === '' ? [] : ['.PP', '.nf', text(printed.trim()), '.fi'];
}

function parametersOf(help, command) {
  const options = help.visibleOptions(command).filter((option) => option.long !== '--help');
  return [
    ...help.visibleArguments(command).flatMap((one) => item(help.argumentTerm(one), help.argumentDescription(one))),
    ...options.flatMap((one) => item(help.optionTerm(one), help.optionDescription(one))),
  ];
}

const commandsOf = (help, parent) =>
  help
    .visibleCommands(parent)
    .filter((command) => command.name() !== 'help')
    .flatMap((command) => [
      `.SS "${text(help.commandUsage(command))}"`,
      text(command.description()),
      ...parametersOf(help, command),
      ...examplesOf(command),
      ...commandsOf(help, command),
    ]);

export function manPage(program) {
  const help = program.createHelp();
  return [
    `.TH TASKKEEPER 1 "" "taskkeeper ${program.version()}"`,
    '.SH NAME',
    `taskkeeper \\- ${text(program.description())}`,
    '.SH SYNOPSIS',
    text(help.commandUsage(program)),
    '.SH OPTIONS',
    ...parametersOf(help, program),
    '.SH COMMANDS',
    ...commandsOf(help, program),
    '.SH SEE ALSO',
    text('The manual is in the docs folder of the package, under the folder that "npm root -g" prints.'),
    '',
  ].join('\n');
}
