//! Gemini. Its custom elements are stable; its `ng-*` classes and its model menu are not.

mod controls;
mod decoder;

use tabcouncil_sdk::NoticeKind::{Challenge, RateLimited, Refused, SiteError};
use tabcouncil_sdk::{Layout, Page, Picker, Provider, Result, Setting, Site};

use self::controls::PICKER;

const UPLOAD_MENU: &str = "button[aria-label='Upload & tools'], button[aria-label='Upload and tools'], \
    button[aria-label='Open upload file menu'], button.upload-card-button, button[aria-controls='upload-file-menu']";
const UPLOAD_FILES: &str =
    "[data-test-id='local-images-files-uploader-button'], [aria-label^='Upload files']";
const CODE: &str = "code[data-test-id='code-content']";
const FILE_INPUT: &str = "input[type='file']";

struct Gemini;

impl Provider for Gemini {
    fn site() -> Site {
        Site::new("gemini", "https://gemini.google.com/app")
            .decoded_requests(decoder::REQUESTS)
            .sign_in_urls([r"^https://(accounts|consent)\.(google|youtube)\.com/"])
            .challenge_urls([r"^https://www\.google\.com/sorry"])
            .chat_urls([r"^https://gemini\.google\.com(/u/\d+)?/(app|gem/[\w-]+)/\w+"])
            .answers_guests()
            .project_urls([r"^https://gemini\.google\.com(/u/\d+)?/gem/[\w-]+"])
            .modes(controls::modes())
            .layout(layout())
            .notice(RateLimited, "reached your (daily )?limit|limit resets|已达到.{0,20}(上限|限额)")
            .notice(Challenge, "unusual traffic")
            .notice(SiteError, "something went wrong")
            .notice_as_answer(RateLimited, "You['’]ve reached your (daily )?limit.{0,120}|您?已达到.{0,20}(上限|限额).{0,40}")
            .notice_as_answer(
                SiteError,
                "(I seem to be encountering an error|I encountered an error doing what you asked|\
                 I['’]m having a hard time fulfilling your request)[.!]?( (Can|Could|Please) [^.?]{0,60}[.?])?",
            )
            .notice_as_answer(SiteError, r"Sorry, something went wrong\. Please try your request again\.?")
            .notice_as_answer(SiteError, r"You stopped this response\.?")
            .notice_as_answer(
                Refused,
                r"I (can['’]t help|cannot fulfill|['’]?a?m unable to help)( with)? (that|this)( request)?\.?|我(无法|不能)帮助[^。，]{0,12}。?",
            )
            .suffix("直接给出完整的分析。", "Give the complete analysis directly.")
    }

    fn pickers() -> Vec<Box<dyn Picker>> {
        controls::pickers()
    }

    fn reveal_upload(page: &Page) -> Result {
        if page.query(FILE_INPUT)?.is_empty() {
            page.click_first(UPLOAD_MENU)?;
            let entry = page.find(UPLOAD_FILES)?;
            if page.query(FILE_INPUT)?.is_empty() {
                page.click(&entry)?;
            }
        }
        Ok(())
    }
}

fn layout() -> Layout {
    let draft = ":is(message-content, :has(message-content))";
    let second_draft = format!(".dual-response-panel {draft} ~ {draft}");
    Layout::new("main")
        .editor(["rich-textarea .ql-editor[contenteditable='true']"])
        .send([
            "button[aria-label='Send message']",
            "button[aria-label='发送']",
            "button[aria-label='傳送']",
            ".send-button:not(.stop) button:not(:has([fonticon='stop'], [data-mat-icon-name='stop']))",
            "button.send-button:not(.stop):not(:has([fonticon='stop'], [data-mat-icon-name='stop']))",
        ])
        .enter_sends()
        .stop([
            "button[aria-label='Stop response']",
            "button:has(mat-icon[fonticon='stop'], mat-icon[data-mat-icon-name='stop'])",
            ".send-button button[aria-label*='停止'], button.send-button[aria-label*='停止']",
        ])
        // Stop goes before this clears.
        .busy(["model-response .markdown[aria-busy='true']"])
        .exchange([".conversation-container"])
        .user_turn(["user-query"])
        .user_text([".query-text-line"])
        .assistant_turn(["model-response"])
        .answer([format!("message-content .markdown:not({second_draft} *)").as_str(), ".markdown-main-panel"])
        .finished([".response-footer.complete", "message-actions copy-button"])
        .reasoning(["thinking-overlay", "model-thoughts", "thinking-panel"])
        .exclude([".table-footer", ".response-footer", second_draft.as_str(), "immersive-panel toolbar"])
        .document_card(["immersive-entry-chip"])
        .document([
            "immersive-editor .ProseMirror",
            "deep-research-immersive-panel message-content .markdown:not(thinking-panel *)",
            "deep-research-immersive-panel",
            "immersive-panel",
        ])
        .document_title([
            "[data-test-id='artifact-text']",
            ":is(immersive-panel, deep-research-immersive-panel) toolbar h2",
        ])
        .image(["single-image", "generated-image"])
        .download(["download-generated-image-button"])
        .sources(["sources-list", "source-footnote", "sources-carousel-inline"])
        .code_block(["code-block"])
        .code_language([".code-block-decoration > span"])
        .code_text([CODE])
        .part("code_untrimmed", [CODE])
        // The plan that research shows before it starts.
        .approval(["deep-research-confirmation-widget"])
        .model([PICKER])
        .signed_out(["a[href*='accounts.google.com/ServiceLogin']"])
        .sign_in_labels(["Sign in", "登录"])
        .file_input(["input[type='file']:not([accept^='image'])", FILE_INPUT])
        .send_requests([r"BardFrontendService/StreamGenerate"])
        .request_spans_answer()
        // The newer transport. It outlasts the answer, and may be opened again in the middle of one.
        .set("channel_requests", Setting::texts([r"/v1/processSession"]))
}

tabcouncil_sdk::provider!(Gemini);
