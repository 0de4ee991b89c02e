// Writes each element's box and type into an attribute, for extract/visual_blocks.py.
name => {
    const elements = [document.body, ...document.body.querySelectorAll("*")];
    const backgrounds = new Map();
    // Writing an attribute could make the browser lay the page out again, so all is read first.
    const looks = elements.map(element => {
        const style = getComputedStyle(element);
        const isClear = style.backgroundColor === "rgba(0, 0, 0, 0)";
        const background = isClear ? backgrounds.get(element.parentElement) : style.backgroundColor;
        backgrounds.set(element, background);
        const isInline = style.display === "inline";
        if (isInline && element.localName !== "div") return null;

        const texts = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
        while (texts.nextNode() && !texts.currentNode.data.trim());
        const text = texts.currentNode;
        const type = text.data ? getComputedStyle(text.parentElement) : style;
        const box = element.getBoundingClientRect();
        const numbers = [box.x, box.y, box.width, box.height, type.fontSize, type.fontWeight];
        let flow = isInline ? "inline" : style.position === "fixed" ? "fixed" : "block";
        if (style.display === "none") flow = "none";
        const rounded = numbers.map(number => Math.round(parseFloat(number)) || 0);
        return [...rounded, flow, (background || "rgb(255, 255, 255)").replace(/\s/g, "")];
    });
    elements.forEach((element, at) => looks[at] && element.setAttribute(name, looks[at].join(" ")));
}
