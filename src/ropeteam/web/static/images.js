// A chosen picture as a data URL that fits in a command. The server checks it, and says what is wrong with it.

const MOST_BYTES = 800_000;
const LONGEST_SIDE = 1568;

export async function imageOf(file) {
  if (!file) return undefined;
  const fitting = file.size <= MOST_BYTES ? file : await shrunk(file).catch(() => file.slice(0, 100));
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result);
    reader.onerror = reject;
    reader.readAsDataURL(fitting);
  });
}

async function shrunk(file) {
  const picture = await createImageBitmap(file);
  for (let scale = Math.min(1, LONGEST_SIDE / Math.max(picture.width, picture.height)); ; scale *= 0.75) {
    const canvas = new OffscreenCanvas(Math.ceil(picture.width * scale), Math.ceil(picture.height * scale));
    const pen = canvas.getContext("2d");
    pen.fillStyle = "white";
    pen.fillRect(0, 0, canvas.width, canvas.height);
    pen.drawImage(picture, 0, 0, canvas.width, canvas.height);
    const copy = await canvas.convertToBlob({ type: "image/jpeg", quality: 0.85 });
    if (copy.size <= MOST_BYTES) return copy;
  }
}
