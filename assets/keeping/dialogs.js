// What dialogs share.
eigenscope.actions.closeDialog = (button) => button.closest("dialog").close();
