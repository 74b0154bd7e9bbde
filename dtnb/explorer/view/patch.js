// Changing the page in place, so that focus, scrolling, typing and a drag in progress all survive.
// An element with `data-own` keeps the attributes and the value that the user has given it.

function patch(old, fresh) {
  if (old.nodeName !== fresh.nodeName) return old.replaceWith(fresh);
  if (old.nodeType !== Node.ELEMENT_NODE) return void (old.nodeValue = fresh.nodeValue);
  if (old.dataset.own !== fresh.dataset.own) return old.replaceWith(fresh);
  const value = fresh.value, isBeingTyped = old === document.activeElement && isSameEntry(old, fresh);
  if (!old.dataset.own) {
    for (const name of old.getAttributeNames()) if (!fresh.hasAttribute(name)) old.removeAttribute(name);
    for (const { name, value } of fresh.attributes) if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
  patchChildren(old, fresh);
  if (!old.matches("input, select") || old.dataset.own) return;
  if (!isBeingTyped && !old.matches("[type=range]:active")) old.value = value;
  old.checked = fresh.checked;
}

// Whether the kernel has no news for a text box: it sends the old value, or an echo of what is being typed.
function isSameEntry(old, fresh) {
  if (old.type !== "text") return false;
  if (old.hasAttribute("data-live")) return old.dataset.key === fresh.dataset.key;
  return old.getAttribute("value") === fresh.value;
}

function patchChildren(old, fresh) {
  const olds = [...old.childNodes], news = [...fresh.childNodes];
  news.forEach((node, i) => (olds[i] ? patch(olds[i], node) : old.append(node)));
  olds.slice(news.length).forEach((node) => node.remove());
}
