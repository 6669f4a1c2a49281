// Every message goes through here, as any of them may quote a model.

import * as vscode from "vscode";
import { LSPErrorCodes, ResponseError } from "vscode-languageclient";
import { inert, messageOf } from "./wording.ts";

type Actions = Record<string, () => unknown>;
type Show = (message: string, ...items: string[]) => Thenable<string | undefined>;

function notifier(show: Show) {
  return (message: string, actions: Actions = {}): void => {
    void show(inert(message), ...Object.keys(actions)).then((choice) =>
      reporting(() => choice && actions[choice]?.()),
    );
  };
}

export const inform = notifier(vscode.window.showInformationMessage);
export const warn = notifier(vscode.window.showWarningMessage);
export const complain = notifier(vscode.window.showErrorMessage);

export function isCancellation(error: unknown): boolean {
  return (
    error instanceof vscode.CancellationError ||
    (error instanceof ResponseError && error.code === LSPErrorCodes.RequestCancelled)
  );
}

/** Runs what the user asked for, and tells them if it fails. */
export async function reporting(action: () => unknown): Promise<void> {
  try {
    await action();
  } catch (error) {
    if (!isCancellation(error)) complain(`graphlens: ${messageOf(error)}`);
  }
}

/** The user's answer. Dismissing the question ends the command quietly. */
export async function answer<T>(question: Thenable<T | undefined>): Promise<T> {
  const given = await question;
  if (given === undefined) throw new vscode.CancellationError();
  return given;
}

export async function confirm(question: string, action: string): Promise<void> {
  await answer(vscode.window.showWarningMessage(inert(question), { modal: true }, action));
}

export async function withProgress<T>(
  title: string,
  work: (token: vscode.CancellationToken, progress: vscode.Progress<{ increment: number }>) => Promise<T>,
): Promise<T> {
  const options = { location: vscode.ProgressLocation.Notification, title: inert(title), cancellable: true };
  return vscode.window.withProgress(options, (progress, token) => work(token, progress));
}
