/** Starts `derivcheck lsp`, and restarts it when a setting changes. */

import { execFile } from "node:child_process";
import { homedir } from "node:os";
import { promisify } from "node:util";
import { commands, type ExtensionContext, window, workspace } from "vscode";
import { LanguageClient } from "vscode-languageclient/node";

const LANGUAGES = ["deriv", "markdown", "mdx", "quarto", "rmd", "latex", "tex", "restructuredtext"];
const SCHEMES = ["file", "untitled", "vscode-notebook-cell"];

let client: LanguageClient | undefined;
/** Restarts run one after another, so that no two servers are ever live. */
let pendingRestart: Promise<void> = Promise.resolve();

export function activate(context: ExtensionContext): Promise<void> {
  const outputChannel = window.createOutputChannel("derivcheck", { log: true });

  async function restartClient(): Promise<void> {
    await stopClient();
    const settings = workspace.getConfiguration("derivcheck");
    const command = settings.get("path", "derivcheck");
    // Windows looks for a program in the working directory first, so that must not be the workspace.
    const options = { cwd: homedir() };
    try {
      // The client's own error for a missing program names no remedy.
      await promisify(execFile)(command, ["--version"], options);
    } catch (error) {
      void window.showErrorMessage(`Can't run "${command}". Install derivcheck, or set derivcheck.path. ${error}`);
      return;
    }
    client = new LanguageClient(
      "derivcheck",
      { command, args: ["lsp"], options },
      {
        documentSelector: LANGUAGES.flatMap((language) => SCHEMES.map((scheme) => ({ language, scheme }))),
        initializationOptions: {
          given: settings.get<string[]>("given"),
          strict: settings.get<boolean>("strict"),
          notes: settings.get<boolean>("notes"),
        },
        outputChannel,
      },
    );
    await client.start();
  }

  function scheduleRestart(): Promise<void> {
    pendingRestart = pendingRestart.then(restartClient, restartClient);
    return pendingRestart;
  }

  context.subscriptions.push(
    outputChannel,
    commands.registerCommand("derivcheck.restart", scheduleRestart),
    workspace.onDidChangeConfiguration((event) => event.affectsConfiguration("derivcheck") && scheduleRestart()),
  );
  return scheduleRestart();
}

async function stopClient(): Promise<void> {
  const previous = client;
  client = undefined;
  if (previous?.isRunning()) {
    await previous.dispose();
  }
}

export function deactivate(): Promise<void> {
  return pendingRestart.then(stopClient, stopClient);
}
