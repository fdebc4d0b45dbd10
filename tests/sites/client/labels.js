// Translations of the controls' labels. Finnish stands for a language that no plugin knows.

export const LOCALES = ['zh-CN', 'zh-TW', 'ja', 'de', 'fi'];

const WORDS = [
  [/^(Send( message| prompt)?|发送消息)$/, '发送消息', '傳送訊息', 'メッセージを送信', 'Nachricht senden', 'Lähetä viesti'],
  [/^Send feedback$/, '发送消息反馈', '傳送訊息意見', 'メッセージを送信して報告', 'Nachricht senden an den Support', 'Lähetä viesti tukeen'],
  [/^(Stop( response| streaming| generating)?|停止回答)$/, '停止回答', '停止回應', '回答を停止', 'Antwort stoppen', 'Keskeytä vastaus'],
  [/^(Copy( response| message| prompt)?|复制)$/, '复制', '複製', 'コピー', 'Kopieren', 'Kopioi'],
  [/^Copy (code|table|to clipboard)$/, '复制内容', '複製內容', '内容をコピー', 'Inhalt kopieren', 'Kopioi sisältö'],
  [/^(Regenerate response|Retry|Redo)$/, '重新生成', '重新產生', '再生成', 'Neu generieren', 'Luo uudelleen'],
  [/^Edit( message)?$/, '编辑', '編輯', '編集', 'Bearbeiten', 'Muokkaa'],
  [/^Upload and tools$/, '上传和工具', '上傳與工具', '[ファイルをアップロード] メニューを開く', 'Hochladen und Tools', 'Lataus ja työkalut'],
  [/^Download$/, '下载', '下載', 'ダウンロード', 'Herunterladen', 'Lataa'],
  [/^(New chat|新建对话|新建会话)$/, '新建对话', '新對話', '新しいチャット', 'Neuer Chat', 'Uusi keskustelu'],
  [/^Search chats$/, '搜索对话', '搜尋對話', 'チャットを検索', 'Chats durchsuchen', 'Hae keskusteluja'],
  [/^(Ask |Enter a prompt|Write your prompt|Chat with|Message DeepSeek|向千问提问)/, '有问题，尽管问', '有問題，儘管問', '質問してみましょう', 'Stelle eine Frage', 'Kysy mitä tahansa'],
  [/^You said:?$/, '你说：', '你說：', 'あなた:', 'Du hast gesagt:', 'Sanoit:'],
  [/^(ChatGPT|Gemini) said:?$/, '它说：', '它說：', '回答:', 'Antwort:', 'Vastaus:'],
  [/^(Thought for .*|Show thinking|Finished thinking)$/, '已思考', '已思考', '思考しました', 'Nachgedacht', 'Ajateltu'],
];

export const translate = (text, locale) => WORDS.find(([pattern]) => pattern.test(text))?.[LOCALES.indexOf(locale) + 1] ?? text;
