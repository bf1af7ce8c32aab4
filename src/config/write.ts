import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { applyEdits, modify } from 'jsonc-parser';
import { codeOf, Failure } from '../model/errors.ts';
import { readText } from '../system/files.ts';
import { replaceFile } from '../system/replace-file.ts';
import type { Files } from '../system/system.ts';
import { writeFile } from '../system/write-files.ts';

/** Writes the commented example from the package's `config/` folder, pointing at the schema there. */
export function writeExample(fs: Files, file: string, folder: string): void {
  const example = fs.readFileSync(`${folder}/config.example.jsonc`, 'utf8');
  try {
    writeFile(
      file,
      example.replace('./config.schema.json', () => pathToFileURL(`${folder}/config.schema.json`).href),
      { flag: 'wx' },
    );
  } catch (error) {
    throw codeOf(error) === 'EEXIST' ? new Failure(`${file} exists already, and is left as it is.`) : error;
  }
}

/** Sets one value, and keeps the file's comments. */
export function setValue(fs: Files, file: string, key: string[], value: unknown): void {
  const text = readText(fs, file) ?? '{}\n';
  const edits = modify(text, key, value, { formattingOptions: { insertSpaces: true, tabSize: 2 } });
  fs.mkdirSync(path.dirname(file), { recursive: true });
  replaceFile(file, applyEdits(text, edits));
}
