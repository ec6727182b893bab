(() => {
  const shown = new URL(document.currentScript.src).searchParams.get("version");
  const check = async () => {
    try {
      const response = document.hidden ? null : await fetch("/.codedrop/version");
      if (response?.ok && (await response.text()) !== shown) return location.reload();
      setTimeout(check, 500);
    } catch {
      // The preview was stopped.
    }
  };
  check();
})();
