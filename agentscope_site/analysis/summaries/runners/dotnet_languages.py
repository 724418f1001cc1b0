"""The verdicts of `dotnet test` at a higher verbosity, which it prints in the language of the computer."""

import re

# Passed, failed and aborted.
_VERDICTS = (
    ("Testovací běh byl úspěšný.", "Testovací běh nebyl úspěšný.", "Testovací běh se přerušil."),
    ("Der Testlauf war erfolgreich.", "Fehler beim Testlauf.", "Testlauf abgebrochen."),
    (
        "La serie de pruebas se ejecutó correctamente.",
        "No se pudo ejecutar la serie de pruebas.",
        "Serie de pruebas anulada.",
    ),
    ("Série de tests réussie.", "Échec de la série de tests.", "Série de tests abandonnée."),
    ("L'esecuzione dei test è riuscita.", "L'esecuzione dei test non è riuscita.", "Esecuzione dei test interrotta."),
    ("テストの実行に成功しました。", "テストの実行に失敗しました。", "テスト実行が中止されました。"),
    ("테스트를 실행했습니다.", "테스트 실행이 실패했습니다.", "테스트 실행이 중단되었습니다."),
    ("Przebieg testu zakończony powodzeniem.", "Przebieg testu nie powiódł się.", "Przebieg testu został przerwany."),
    ("Execução de Teste Bem-sucedida.", "Falha na Execução de Teste.", "Execução de Teste Anulada."),
    ("Тестовый запуск выполнен.", "Сбой тестового запуска.", "Тестовый запуск прерван."),
    ("Test Çalıştırması Başarılı.", "Test Çalıştırması Başarısız.", "Test Çalıştırması Durduruldu."),
    ("测试运行成功。", "测试运行失败。", "测试运行已中止。"),
    ("測試回合成功。", "測試回合失敗。", "測試回合已中止。"),
)
CUES = "|".join(verdict for language in _VERDICTS for verdict in language)
PASSED = "|".join(re.escape(passed) for passed, *_ in _VERDICTS)
FAILED = "|".join(re.escape(verdict) for _, *others in _VERDICTS for verdict in others)
