export { default } from "../../vscode/screenshot/playwright.config.ts";
