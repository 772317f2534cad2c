// Whole numbers of any size. Division rounds down, and a remainder has the sign of the divisor.

const SAFE = BigInt(Number.MAX_SAFE_INTEGER);

/** @param {bigint} big @returns {Whole} */
export function whole(big) {
  return -SAFE <= big && big <= SAFE ? Number(big) : big;
}

/** @param {Whole} a @param {Whole} b @returns {Whole} */
export function add(a, b) {
  if (typeof a === "number" && typeof b === "number" && Number.isSafeInteger(a + b)) return a + b;
  return whole(BigInt(a) + BigInt(b));
}

/** @param {Whole} a @param {Whole} b */
export function subtract(a, b) {
  return add(a, -b);
}

/** @param {Whole} a @param {Whole} b @returns {Whole} */
export function multiply(a, b) {
  if (typeof a === "number" && typeof b === "number" && Number.isSafeInteger(a * b)) return a * b;
  return whole(BigInt(a) * BigInt(b));
}

/** @param {Whole} a @param {Whole} b @returns {Whole} */
export function divide(a, b) {
  if (typeof a === "number" && typeof b === "number") {
    const rest = a % b;
    return (a - rest) / b - Number(rest !== 0 && rest < 0 !== b < 0);
  }
  return whole((BigInt(a) - BigInt(remainder(a, b))) / BigInt(b));
}

/** @param {Whole} a @param {Whole} b @returns {Whole} */
export function remainder(a, b) {
  const rest = typeof a === "number" && typeof b === "number" ? a % b : whole(BigInt(a) % BigInt(b));
  return rest !== 0 && rest < 0 !== b < 0 ? add(rest, b) : rest;
}

/** @param {Whole} a @param {Whole} b */
export function min(a, b) {
  return b < a ? b : a;
}

/** @param {Whole} a @param {Whole} b */
export function max(a, b) {
  return b > a ? b : a;
}
