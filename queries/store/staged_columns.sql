describe staged;
