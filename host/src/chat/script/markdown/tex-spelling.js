// Spells a formula that was rebuilt from its drawing as people write TeX: commands for symbols, and no needless braces.

const SYMBOLS =
  "αalpha βbeta γgamma δdelta ϵepsilon εvarepsilon ζzeta ηeta θtheta ιiota κkappa λlambda μmu νnu ξxi πpi ρrho σsigma " +
  "τtau υupsilon ϕphi φvarphi χchi ψpsi ωomega ΓGamma ΔDelta ΘTheta ΛLambda ΞXi ΠPi ΣSigma ΦPhi ΨPsi ΩOmega " +
  "∑sum ∏prod ∫int ∬iint ∮oint ∞infty ∂partial ∇nabla ℏhbar ℓell ±pm ∓mp ×times ÷div ⋅cdot ∘circ ⊕oplus ⊗otimes " +
  "≤leq ≥geq ≠neq ≈approx ≡equiv ∼sim ∝propto ≪ll ≫gg ∈in ∉notin ⊂subset ⊆subseteq ∪cup ∩cap ∅emptyset " +
  "∀forall ∃exists ¬neg ∧land ∨lor →to ←leftarrow ⇒Rightarrow ⇔Leftrightarrow ↦mapsto …ldots ⋯cdots " +
  "⟨langle ⟩rangle ⌊lfloor ⌋rfloor ⌈lceil ⌉rceil ⊥perp ⊤top";
const COMMANDS = new Map(SYMBOLS.split(" ").map((entry) => [entry[0], `\\${entry.slice(1)}`]));
const FUNCTIONS = /\\operatorname\{(arc(?:sin|cos|tan)|(?:sin|cos|tan)h?|log|ln|exp|lim|max|min|sup|inf|det|gcd)\}/g;
/** KaTeX draws "not" as a character of its own font, over the sign that follows. */
const NOT_EQUAL = /\ue020\s*=/g;

/** @param {string} tex */
export function asUsuallyWritten(tex) {
  const parts = tex.split(/(\\text\{[^{}]*\})/);
  return parts.map((part, index) => (index % 2 ? part.replaceAll("\u00a0", " ") : spell(part))).join("");
}

/** @param {string} math */
function spell(math) {
  /** @type {(command: string, rest: string) => string} */
  const ended = (command, rest) => (/^[a-z]/i.test(rest) ? `${command} ` : command);
  return math
    .replace(NOT_EQUAL, "≠")
    .replaceAll("∣", "|")
    .replaceAll("∗", "*")
    .replace(/([_^])\{([a-z\d])\}(?![a-z\d])/gi, "$1$2")
    .replace(FUNCTIONS, (whole, name, at, all) => ended(`\\${name}`, all.slice(at + whole.length)))
    .replace(/[^ -~]/g, (sign, at, all) => (COMMANDS.has(sign) ? ended(COMMANDS.get(sign) ?? "", all.slice(at + 1)) : sign))
    .replace(/ {2,}/g, " ");
}
