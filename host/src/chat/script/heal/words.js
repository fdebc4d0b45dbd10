// Everyday interface words in common languages. They only support what structure and behaviour show; none is a site's own.

export const WORDS = {
  /** In the label of a field that a chat is typed in. */
  chat: /\b(ask|message|prompt|chat|question|reply|talk|help you)|frage|nachricht|pregunta|mensaje|demande|問|问|消息|訊息|メッセージ|메시지|질문|сообщени|спроси/i,
  search: /search|find|filter|such|busca|recherch|搜|検索|검색|поиск/i,
  /** In the label of a field that is certainly something else. */
  otherField:
    /\b(title|rename|comment|feedback|notes?|subject|e-?mail|password|name|system (prompt|message)|instructions|api key)\b|标题|標題|评论|反馈|备注|コメント|タイトル|kommentar|titel/i,
  /** In the label of a control that ends a form which is no chat. */
  publish: /\b(post|publish|save|comment|translate|subscribe|tweet)\b|发布|發佈|保存|投稿|speichern/i,
  /** The whole label of a send control. */
  send: /^((send|submit)( (a )?(message|prompt|question))?|ask|(nachricht )?(ab)?senden|enviar( mensaje| mensagem)?|envoyer( le message)?|invia|[发發傳][送](消息|訊息)?|提交|(メッセージを)?送信|(메시지 )?(보내기|전송)|отправить)$/i,
  /** The whole label of a stop control. */
  stop: /^(stop( (the )?(response|responding|generating|generation|streaming|answer))?|(antwort )?stoppen|detener|parar|arrêter|停止(回答|生成|回應|响应)?|(回答を|生成を)?停止|(응답 )?중지|остановить)$/i,
  /** The whole label of a control that resumes an answer which the site has cut short. */
  resume: /^(continue( generating| response)?|继续(生成)?|繼續(生成)?|weiter generieren|生成を続ける)$/i,
  /** The whole label of the control that a site puts under an error. */
  retry: /^(retry|try again|erneut versuchen|wiederholen|reintentar|réessayer|riprova|重[试試]|再試行|다시 시도|повторить)$/i,
  /** In the label of a control that text may enable, and that is not Send. */
  otherControl:
    /clear|delete|remove|reset|improve|enhance|optimi[sz]e|expand|voice|dictat|search|post|publish|save|pay|buy|清|删除|刪除|优化|语音|搜索|クリア|löschen/i,
  /** How the caption of a reasoning panel ends. */
  thinking:
    /(^|\s)(thinking|reasoning|thoughts?|thought (for .{1,24}|process|completed)|(reasoned|worked) for .{1,24}|nachgedacht|denkt nach|razonamiento|raisonnement)[.…]*$|思考(中|过程|過程|已?完成|しました)?(（.*）)?[.…]*$|(思考了?|[执執]行|[用耗][时時]) ?[\d 分]+秒$|생각(함|하는 중)[.…]*$/i,
};
